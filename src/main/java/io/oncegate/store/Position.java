package io.oncegate.store;

/** A point in an index, which is ordered by due time and then by key. */
public record Position(long due, String key) implements Comparable<Position> {
    public static final Position START = before(StoreTime.BEGINNING);

    /** Just ahead of every record that is due at that time. */
    public static Position before(long due) {
        return new Position(due, "");
    }

    @Override
    public int compareTo(Position other) {
        return due == other.due ? key.compareTo(other.key) : Long.compare(due, other.due);
    }
}
