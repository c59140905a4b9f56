package io.oncegate.telemetry;

import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.DoubleAdder;

/** Every histogram there is, in seconds. */
@SuppressWarnings("ImmutableEnumChecker") // one tally for the process, as with a logger
public enum Timing {
    STORE_LATENCY("From sending a batch to the store's acknowledgement."),
    SWEEP_LATENESS("From an operation's deadline to its timing out.");

    private final String help;
    private final double[] bounds = upperBounds();
    private final AtomicLongArray counts = new AtomicLongArray(bounds.length);
    private final DoubleAdder sum = new DoubleAdder();

    Timing(String help) {
        this.help = help;
    }

    public static double[] upperBounds() {
        return new double[] {
            0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 5, 60, Double.POSITIVE_INFINITY
        };
    }

    public void record(double seconds) {
        int found = Arrays.binarySearch(bounds, seconds);
        counts.incrementAndGet(found < 0 ? -found - 1 : found);
        sum.add(seconds);
    }

    /** One count for each upper bound, not cumulative. */
    public long[] counts() {
        long[] copy = new long[counts.length()];
        Arrays.setAll(copy, counts::get);
        return copy;
    }

    public double sum() {
        return sum.sum();
    }

    public String help() {
        return help;
    }
}
