package io.oncegate.store;

/** A point in an index, which is ordered by due time and then by key. */
public record Position(long due, String key) {
    public static final Position START = before(StoreTime.BEGINNING);

    /** Just ahead of every record that is due at that time. */
    public static Position before(long due) {
        return new Position(due, "");
    }
}
