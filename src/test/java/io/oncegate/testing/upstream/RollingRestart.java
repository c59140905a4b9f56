package io.oncegate.testing.upstream;

import static org.assertj.core.api.Assertions.assertThat;

import io.oncegate.testing.Together;
import io.oncegate.testing.Wait;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/** Two tills that are restarted in turn under POSTs, whichever door sends them. */
public final class RollingRestart implements AutoCloseable {
    private static final int CLIENTS = 16;

    public final List<Till> tills;
    public final Ledger ledger;
    private final boolean idempotent;

    public enum Ending {
        GRACEFUL,
        KILLED
    }

    /** @param idempotent whether the tills honour idempotency keys */
    public RollingRestart(boolean idempotent) {
        this.idempotent = idempotent;
        ledger = new Ledger(idempotent);
        tills = Together.run(2, i -> new Till(ledger));
    }

    /**
     * Sends at least so many, and goes on until each till was restarted and is in use again.
     *
     * @param post sends an order, and throws unless it gets its receipt
     */
    public void check(Ending ending, int posts, Consumer<String> post) {
        var sent = new AtomicInteger();
        var restarted = new AtomicBoolean();
        Set<String> succeeded = ConcurrentHashMap.newKeySet();
        Map<String, Throwable> failed = new ConcurrentHashMap<>();
        var load = Together.inBackground(() -> Together.run(CLIENTS, client -> {
            while (!restarted.get() || sent.get() < posts) {
                String order = "order-" + sent.incrementAndGet();
                try {
                    post.accept(order);
                    succeeded.add(order);
                } catch (RuntimeException | AssertionError failure) {
                    failed.put(order, failure);
                }
            }
            return client;
        }));
        int restarts = 0;
        try {
            Wait.until("the load has begun", () -> succeeded.size() >= 200);
            do {
                for (Till till : tills) {
                    restart(till, ending);
                    restarts++;
                }
            } while (sent.get() < posts);
        } finally {
            restarted.set(true);
            sent.accumulateAndGet(posts, Math::max);
        }
        load.join();
        System.out.printf(
                "%s, idempotent %s: %d POSTs, %d restarts, %d failed%n",
                ending, idempotent, succeeded.size() + failed.size(), restarts, failed.size());
        judge(ending, restarts, succeeded, failed);
    }

    @Override
    public void close() {
        tills.forEach(Till::close);
        ledger.close();
    }

    private static void restart(Till till, Ending ending) {
        if (ending == Ending.GRACEFUL) {
            till.stop();
        } else {
            till.kill();
        }
        till.start();
        Wait.until("the till is in use again", till::hasChargedSinceItsStart);
    }

    private void judge(Ending ending, int restarts, Set<String> succeeded, Map<String, Throwable> failed) {
        List<String> charges = ledger.charges();
        Set<String> charged = Set.copyOf(charges);
        assertThat(charges.size() - charged.size()).as("second charges").isZero();
        assertThat(succeeded.stream().filter(order -> !charged.contains(order)))
                .as("receipts with no charge")
                .isEmpty();
        assertThat(failed).as("only what was under way").hasSizeLessThanOrEqualTo(idempotent ? 0 : restarts * CLIENTS);
        if (ending == Ending.GRACEFUL) {
            // A draining till answers all that it accepts, so these were reset in its listener's queue.
            assertThat(failed.keySet().stream().filter(charged::contains))
                    .as("charges with no receipt")
                    .isEmpty();
            assertThat(failed.values())
                    .allSatisfy(failure -> assertThat(failure.toString())
                            .containsPattern("upstream-failed|(?i)connection (reset|was closed)|broken pipe"));
        }
    }
}
