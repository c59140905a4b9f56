package io.oncegate.http;

import java.util.concurrent.atomic.AtomicLong;

/** Bounds the request bodies that are in memory together. Small ones are free, so that uploads cannot starve them. */
public final class BodyMemory {
    public static final int FREE = 16 << 10;

    /** A body is copied several times on its way, and there is always room for the largest one alone. */
    private final long budget =
            Math.max(16L << 20, Math.min(256L << 20, Runtime.getRuntime().maxMemory() / 16));

    private final AtomicLong used = new AtomicLong();

    /** What one request holds. */
    public final class Share {
        private int charged;

        /** Returns whether there is room for a body of that length. */
        public synchronized boolean growTo(int length) {
            if (length <= Math.max(FREE, charged)) {
                return true;
            }
            if (used.addAndGet(length - charged) > budget) {
                used.addAndGet(charged - length);
                return false;
            }
            charged = length;
            return true;
        }

        public synchronized void release() {
            used.addAndGet(-charged);
            charged = 0;
        }
    }
}
