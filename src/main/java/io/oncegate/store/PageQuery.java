package io.oncegate.store;

/**
 * Asks for the records of an index that follow a position.
 *
 * @param onlyDue leaves out what is due later than the store's time
 */
public record PageQuery(String index, Position after, boolean onlyDue, int limit) {
    public static PageQuery due(String index, int limit) {
        return new PageQuery(index, Position.START, true, limit);
    }

    public static PageQuery all(String index, Position after, int limit) {
        return new PageQuery(index, after, false, limit);
    }
}
