package io.oncegate.testing;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Phaser;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Runs calls at the same time. */
public final class Together {
    private static final ExecutorService THREADS = Executors.newCachedThreadPool(task -> {
        var thread = new Thread(task, "together");
        thread.setDaemon(true);
        return thread;
    });

    private Together() {}

    /** Lets {@code count} threads go at once, and returns what each got, in order. */
    public static <T> List<T> run(int count, IntFunction<T> call) {
        var gate = new Phaser(count);
        List<CompletableFuture<T>> calls = IntStream.range(0, count)
                .mapToObj(i -> inBackground(() -> {
                    gate.arriveAndAwaitAdvance();
                    return call.apply(i);
                }))
                .toList();
        return calls.stream().map(CompletableFuture::join).toList();
    }

    public static <T> CompletableFuture<T> inBackground(Supplier<T> call) {
        return CompletableFuture.supplyAsync(call, THREADS);
    }
}
