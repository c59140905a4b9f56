package io.oncegate.store;

/** Times are milliseconds since the epoch on the store's clock, or relative to the moment of a write. */
public final class StoreTime {
    /**
     * Stands for the store's time at a write, so {@code AT_WRITE + 30_000} is half a minute after it. It lies far below
     * every date, and within the whole numbers that a double holds exactly.
     */
    public static final long AT_WRITE = -(1L << 50);

    /** Earlier than every date. */
    public static final long BEGINNING = AT_WRITE / 2;

    private StoreTime() {}

    public static boolean isRelative(long time) {
        return time < BEGINNING;
    }

    public static long resolve(long time, long writtenAt) {
        return isRelative(time) ? time - AT_WRITE + writtenAt : time;
    }
}
