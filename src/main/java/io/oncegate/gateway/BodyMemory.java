package io.oncegate.gateway;

import java.util.concurrent.atomic.AtomicLong;

/** Bounds the request bodies that are in memory together. Small ones are free, so that uploads cannot starve them. */
final class BodyMemory {
    private static final int FREE = 64 << 10;

    private final long budget = Math.min(256L << 20, Runtime.getRuntime().maxMemory() / 8);
    private final AtomicLong used = new AtomicLong();

    /** What one request holds. */
    final class Share {
        private int charged;

        /** Returns whether the body may grow further. */
        boolean growTo(int length) {
            if (length <= FREE) {
                return true;
            }
            long all = used.addAndGet(length - charged);
            charged = length;
            return all <= budget;
        }

        void release() {
            if (charged > 0) {
                used.addAndGet(-charged);
                charged = 0;
            }
        }
    }
}
