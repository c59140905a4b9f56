package io.oncegate.store;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * The commands that wait for one lane's next batches. New records are turned away once they would wait for a second,
 * which leaves the store to the calls that finish work.
 */
final class Backlog {
    static final int MAX_BATCH = 1_000;
    static final int MAX_COMMANDS = 50_000;

    /** However slow the store, a few batch calls fit. */
    static final int MIN_ROOM = 5_000;

    private static final int MAX_BATCH_BYTES = 4 << 20;
    private static final long SECOND = TimeUnit.SECONDS.toNanos(1);

    /** Each waiting record has its request in memory too. The largest batch call always fits. */
    private final long maxBytes =
            Math.max(20L << 20, Math.min(256L << 20, Runtime.getRuntime().maxMemory() / 24));

    private final ArrayDeque<Command<?>> waiting = new ArrayDeque<>();
    private long bytes;
    private long room = MAX_COMMANDS;

    /** Returns whether the command was taken. */
    boolean offer(Command<?> command) {
        if (waiting.size() >= (command.creates() ? room : MAX_COMMANDS)
                || bytes >= (command.creates() ? maxBytes : 2 * maxBytes)) {
            return false;
        }
        waiting.add(command);
        bytes += command.size();
        return true;
    }

    boolean isEmpty() {
        return waiting.isEmpty();
    }

    List<Command<?>> takeBatch() {
        List<Command<?>> batch = new ArrayList<>(Math.min(waiting.size(), MAX_BATCH));
        int taken = 0;
        while (!waiting.isEmpty() && batch.size() < MAX_BATCH && taken < MAX_BATCH_BYTES) {
            Command<?> command = waiting.remove();
            batch.add(command);
            taken += command.size();
        }
        bytes -= taken;
        return batch;
    }

    /** Takes back what the store left unanswered, and learns its pace. Only a full batch shows that. */
    void landed(List<Command<?>> batch, long nanos) {
        if (batch.size() == MAX_BATCH) {
            room = Math.max(MIN_ROOM, Math.min(MAX_COMMANDS, MAX_BATCH * SECOND / Math.max(1, nanos)));
        }
        for (int i = batch.size() - 1; i >= 0; i--) {
            Command<?> command = batch.get(i);
            if (!command.isSettled()) {
                waiting.addFirst(command);
                bytes += command.size();
            }
        }
    }

    List<Command<?>> takeAll() {
        List<Command<?>> all = new ArrayList<>(waiting);
        waiting.clear();
        bytes = 0;
        return all;
    }
}
