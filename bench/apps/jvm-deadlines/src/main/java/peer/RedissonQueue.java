package peer;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import org.redisson.Redisson;
import org.redisson.api.RBlockingQueue;
import org.redisson.api.RDelayedQueue;
import org.redisson.client.codec.StringCodec;
import org.redisson.config.Config;

/** RDelayedQueue is deprecated, but its successor RReliableQueue is only in the paid edition. */
@SuppressWarnings("deprecation")
final class RedissonQueue implements Deadlines {
    private final RBlockingQueue<String> due;
    private final RDelayedQueue<String> delayed;

    RedissonQueue(int port) {
        var config = new Config();
        config.setNettyThreads(2);
        config.useSingleServer().setAddress("redis://127.0.0.1:" + port).setTimeout(30_000);
        var client = Redisson.create(config);
        due = client.getBlockingQueue("due", StringCodec.INSTANCE);
        delayed = client.getDelayedQueue(due);
    }

    @Override
    public void schedule(List<Deadline> batch, String payload) {
        CompletableFuture.allOf(batch.stream().map(each -> offer(each, payload)).toArray(CompletableFuture[]::new))
                .join();
    }

    private CompletableFuture<Void> offer(Deadline deadline, String payload) {
        long delay = Math.max(0, deadline.dueMillis() - System.currentTimeMillis());
        return delayed.offerAsync(deadline.id() + " " + payload, delay, TimeUnit.MILLISECONDS)
                .toCompletableFuture();
    }

    @Override
    public void consume(BiConsumer<String, String> handler) {
        for (int i = 0; i < HANDLER_THREADS; i++) {
            Thread.ofPlatform().start(() -> takeForever(handler));
        }
    }

    private void takeForever(BiConsumer<String, String> handler) {
        try {
            while (true) {
                String message = due.take();
                int space = message.indexOf(' ');
                handler.accept(message.substring(0, space), message.substring(space + 1));
            }
        } catch (InterruptedException stopped) {
            Thread.currentThread().interrupt();
        }
    }
}
