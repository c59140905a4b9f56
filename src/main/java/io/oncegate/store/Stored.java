package io.oncegate.store;

import org.jspecify.annotations.Nullable;

/**
 * A record as the store holds it. Keys and index names are printable ASCII, at most 64 and 160 characters.
 *
 * @param index where the record has its place; with none, it is gone from {@code due} on
 */
@SuppressWarnings("ArrayRecordComponent") // never changed or compared, and too hot to copy
public record Stored(
        String key, long version, byte[] bytes, @Nullable String index, long due, long writtenAt) {
    public Position position() {
        return new Position(due, key);
    }
}
