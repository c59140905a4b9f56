package io.oncegate.rules;

import org.jspecify.annotations.Nullable;

/** A pure function from a record and the store's time to the next record and a verdict. It may be applied again. */
@FunctionalInterface
public interface Rule<R> {
    /**
     * @param now the store's time; {@link io.oncegate.store.StoreTime#AT_WRITE} where nothing has been read, which is
     *     earlier than every stored time and good for adding durations to
     */
    Step<R> apply(@Nullable R current, long now);

    /** @param next the very object that the rule was given to leave the record alone, or null for no record */
    record Step<R>(@Nullable R next, Verdict verdict) {}
}
