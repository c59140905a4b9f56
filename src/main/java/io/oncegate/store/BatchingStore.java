package io.oncegate.store;

import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;

/** The write path of every store: each event loop has a {@link Lane} to the backend, which batches by itself. */
public final class BatchingStore implements Store {
    private final Backend backend;
    private final OutageLog outages;
    private final AtomicLong waitingBytes;
    private final Queue<Lane> lanes = new ConcurrentLinkedQueue<>();

    @SuppressWarnings("ThreadLocalUsage") // lanes belong to one store
    private final ThreadLocal<Lane> laneOfLoop =
            ThreadLocal.withInitial(() -> newLane(EventLoops.newContextOnCurrentLoop()));

    private final Lane laneOfOtherThreads;

    public BatchingStore(Vertx vertx, Backend backend) {
        this(vertx, backend, new OutageLog(), new AtomicLong());
    }

    BatchingStore(Vertx vertx, Backend backend, OutageLog outages, AtomicLong waitingBytes) {
        this.backend = backend;
        this.outages = outages;
        this.waitingBytes = waitingBytes;
        this.laneOfOtherThreads = newLane(EventLoops.newContext(vertx));
    }

    @Override
    public Future<Reply> create(String key, Draft draft) {
        return submit(new Command.OnKey(key, null, draft));
    }

    @Override
    public Future<Reply> get(String key) {
        return submit(new Command.OnKey(key, null, null));
    }

    @Override
    public Future<Reply> replace(Stored expected, Draft draft) {
        return submit(new Command.OnKey(expected.key(), expected, draft));
    }

    @Override
    public Future<Reply> remove(Stored expected) {
        return submit(new Command.OnKey(expected.key(), expected, null));
    }

    @Override
    public Future<Page> page(PageQuery query) {
        return submit(new Command.ReadPage(query));
    }

    @Override
    public Future<Long> count(String index) {
        return submit(new Command.Count(index));
    }

    @Override
    public boolean hasRoom() {
        return !isOnLoop() || laneOfLoop.get().hasRoom();
    }

    @Override
    public void close() {
        lanes.forEach(Lane::close);
        backend.close();
    }

    private <T> Future<T> submit(Command<T> command) {
        if (isOnLoop()) {
            laneOfLoop.get().add(command);
        } else {
            laneOfOtherThreads.addFromElsewhere(command);
        }
        return command.promise.future();
    }

    private static boolean isOnLoop() {
        Context context = Vertx.currentContext();
        return Context.isOnEventLoopThread() && context != null && context.isEventLoopContext();
    }

    private Lane newLane(Context context) {
        Lane lane = new Lane(context, backend, outages, waitingBytes);
        lanes.add(lane);
        return lane;
    }
}
