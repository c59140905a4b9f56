package io.oncegate.store;

import org.jspecify.annotations.Nullable;

/**
 * A record as its writer hands it in.
 *
 * @param version random, so that it names this one write
 * @param index where the record has its place; with none, it expires when it is due
 * @param due absolute, or relative to {@link StoreTime#AT_WRITE}
 */
@SuppressWarnings("ArrayRecordComponent") // never changed or compared, and too hot to copy
public record Draft(long version, byte[] bytes, @Nullable String index, long due) {
    public Stored writtenAs(String key, long now) {
        return new Stored(key, version, bytes, index, StoreTime.resolve(due, now), now);
    }
}
