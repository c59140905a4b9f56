package io.oncegate.store;

import static io.oncegate.store.Backend.BatchSize.LARGEST;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The commands that wait for one lane's next batches. New records are turned away once they would wait for a second,
 * which leaves the store to the calls that finish work.
 */
final class Backlog {
    private static final int MAX_COMMANDS = 50_000;

    /** However slow the store, a few batch calls fit. */
    private static final int MIN_ROOM = 5_000;

    /** A call that found room gets all its records in, even the largest batch. */
    private static final long BYTES_OF_A_CALL = 17L << 20;

    private static final long SECOND = TimeUnit.SECONDS.toNanos(1);

    /** Each waiting record has its request in memory too. */
    private final long roomyBytes =
            Math.max(16L << 20, Math.min(256L << 20, Runtime.getRuntime().maxMemory() / 24));

    private final ArrayDeque<Command<?>> waiting = new ArrayDeque<>();
    private final Backend.BatchSize batchSize;
    private final AtomicLong bytesOfAllLanes;
    private long bytes;
    private long room = MAX_COMMANDS;

    Backlog(Backend.BatchSize batchSize, AtomicLong bytesOfAllLanes) {
        this.bytesOfAllLanes = bytesOfAllLanes;
        this.batchSize = batchSize;
    }

    /** Returns whether the command was taken. */
    boolean offer(Command<?> command) {
        long mostBytes = (roomyBytes + BYTES_OF_A_CALL) * (command.creates() ? 1 : 2);
        if (waiting.size() >= (command.creates() ? room : MAX_COMMANDS) || bytesOfAllLanes.get() >= mostBytes) {
            return false;
        }
        waiting.add(command);
        count(command.size());
        return true;
    }

    /** Whether a call that creates records is to be let in. */
    boolean hasRoom() {
        return waiting.size() < room && bytesOfAllLanes.get() < roomyBytes;
    }

    boolean isEmpty() {
        return waiting.isEmpty();
    }

    boolean fillsBatch() {
        return waiting.size() >= batchSize.commands() || bytes >= batchSize.bytes();
    }

    /** A busy event loop gets to its store only once in each round of its sockets, so batches grow with the backlog. */
    List<Command<?>> takeBatch() {
        int most = Math.max(batchSize.commands(), Math.min(waiting.size() / 2, LARGEST.commands()));
        long mostBytes = Math.max(batchSize.bytes(), Math.min(bytes / 4, LARGEST.bytes()));
        List<Command<?>> batch = new ArrayList<>(Math.min(waiting.size(), most));
        int taken = 0;
        while (!waiting.isEmpty() && batch.size() < most && taken < mostBytes) {
            Command<?> command = waiting.remove();
            batch.add(command);
            taken += command.size();
        }
        count(-taken);
        return batch;
    }

    /** Takes back what the store left unanswered, and learns its pace. Only a full batch shows that. */
    void landed(List<Command<?>> batch, long nanos) {
        if (batch.size() == LARGEST.commands()) {
            room = Math.max(MIN_ROOM, Math.min(MAX_COMMANDS, batch.size() * SECOND / Math.max(1, nanos)));
        }
        for (int i = batch.size() - 1; i >= 0; i--) {
            Command<?> command = batch.get(i);
            if (!command.isSettled()) {
                waiting.addFirst(command);
                count(command.size());
            }
        }
    }

    List<Command<?>> takeAll() {
        List<Command<?>> all = new ArrayList<>(waiting);
        waiting.clear();
        count(-bytes);
        return all;
    }

    private void count(long more) {
        bytes += more;
        bytesOfAllLanes.addAndGet(more);
    }
}
