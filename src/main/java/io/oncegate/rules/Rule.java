package io.oncegate.rules;

import org.jspecify.annotations.Nullable;

/** A pure function from a record and the store's time to the next record and a verdict. It may be applied again. */
@FunctionalInterface
public interface Rule<R> {
    /**
     * Decides, with no effect of its own.
     *
     * @param now the store's time; {@link io.oncegate.store.StoreTime#AT_WRITE} where nothing has been read, which is
     *     earlier than every stored time and good for adding durations to
     */
    Step<R> apply(@Nullable R current, long now);

    /** The next record is null for none, and the very object that the rule was given to leave it alone. */
    record Step<R>(@Nullable R next, Verdict verdict) {}
}
