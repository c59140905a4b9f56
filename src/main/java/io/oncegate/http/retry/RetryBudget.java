package io.oncegate.http.retry;

import java.util.concurrent.atomic.LongAdder;

/** Keeps retries from burying an upstream that is failing: 20% of the last 10 s of calls, and at least 10 a second. */
public final class RetryBudget {
    private static final int SECONDS = 10;
    private static final int CALLS_PER_RETRY = 5;
    private static final int FLOOR_PER_SECOND = 10;

    private final LongAdder newCalls = new LongAdder();
    private final long[] calls = new long[SECONDS];
    private final long[] retries = new long[SECONDS];
    private int slot;
    private volatile long secondEndsAt;

    public RetryBudget(long now) {
        secondEndsAt = now + 1_000;
    }

    /** Takes a lock only once a second, since every call of every thread comes here. */
    void countCall(long now) {
        if (now >= secondEndsAt) {
            advanceTo(now);
        }
        newCalls.increment();
    }

    synchronized boolean tryRetry(long now) {
        advanceTo(now);
        boolean allowed = retries[slot] < FLOOR_PER_SECOND || (sum(retries) + 1) * CALLS_PER_RETRY <= sum(calls);
        if (allowed) {
            retries[slot]++;
        }
        return allowed;
    }

    private synchronized void advanceTo(long now) {
        calls[slot] += newCalls.sumThenReset();
        long passed = Math.max(0, Math.floorDiv(now - secondEndsAt, 1_000) + 1);
        for (long i = Math.min(passed, SECONDS); i > 0; i--) {
            slot = (slot + 1) % SECONDS;
            calls[slot] = 0;
            retries[slot] = 0;
        }
        long next = secondEndsAt + passed * 1_000;
        secondEndsAt = next;
    }

    private static long sum(long[] counts) {
        long sum = 0;
        for (long count : counts) {
            sum += count;
        }
        return sum;
    }
}
