package io.oncegate.store;

/**
 * Asks for the records of an index that follow a position.
 *
 * @param onlyDue leaves out what is due later than the store's time
 * @param partial whether the page may leave out a shard that fails, where others would fail with it
 */
public record PageQuery(String index, Position after, boolean onlyDue, int limit, boolean partial) {
    public PageQuery(String index, Position after, boolean onlyDue, int limit) {
        this(index, after, onlyDue, limit, false);
    }

    /** For those who poll for work, and so lose only time when a shard is left out. Never for a list. */
    public static PageQuery due(String index, int limit) {
        return new PageQuery(index, Position.START, true, limit, true);
    }

    public static PageQuery all(String index, Position after, int limit) {
        return new PageQuery(index, after, false, limit);
    }

    public PageQuery after(Position position) {
        return new PageQuery(index, position, onlyDue, limit, partial);
    }
}
