package io.oncegate.service;

import static io.oncegate.testing.Api.fresh;
import static io.oncegate.testing.Json.each;
import static org.assertj.core.api.Assertions.assertThat;

import io.oncegate.testing.Answer;
import io.oncegate.testing.Api;
import io.oncegate.testing.Together;
import io.oncegate.testing.Wait;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;

/** Clients that claim, complete and create without pause, and remember what was acknowledged. */
final class Load implements AutoCloseable {
    private final Api api;
    private final Queue<String> started = new ConcurrentLinkedQueue<>();
    private final Set<String> completed = ConcurrentHashMap.newKeySet();
    private final Queue<String> created = new ConcurrentLinkedQueue<>();
    private final Set<Integer> statuses = ConcurrentHashMap.newKeySet();
    private final AtomicBoolean stopped = new AtomicBoolean();
    private final CompletableFuture<?> clients;

    Load(Api api) {
        this.api = api;
        clients = Together.inBackground(() -> Together.run(4, client -> work()));
    }

    /** Waits until more work has gone through. */
    void awaitProgress() {
        int goal = created.size() + 20;
        Wait.until("more work is acknowledged", () -> created.size() >= goal);
    }

    Set<Integer> statuses() {
        return statuses;
    }

    /** Stops the clients, and asserts that the service still has all that was acknowledged to them. */
    void assertNothingLost(Api reader) {
        close();
        assertThat(completed).isNotEmpty();
        for (String key : started) {
            Answer repeat = reader.post("/v1/claims/" + key);
            assertThat(repeat.status()).as("a repeat of %s: %s", key, repeat).isIn(200, 409);
            if (completed.contains(key)) {
                repeat.is(200).has("{'result': '%s'}", key);
            }
        }
        assertThat(each(reader.all("/v1/operations?state=pending&limit=1000", "operations"), "/id"))
                .containsAll(created);
    }

    @Override
    public void close() {
        stopped.set(true);
        clients.join();
    }

    private boolean work() {
        try {
            while (!stopped.get()) {
                pay(fresh());
                // Paced, so that a service that refuses at once is not left without a core.
                Wait.untilPast(Instant.now());
            }
            return true;
        } catch (UncheckedIOException serviceGone) {
            return false;
        }
    }

    private void pay(String key) {
        String token = fresh();
        if (post("/v1/claims/" + key, "{'token': '%s', 'lease': '1h'}", token) != 201) {
            return;
        }
        started.add(key);
        if (post("/v1/claims/" + key + "/complete", "{'token': '%s', 'result': '%s'}", token, key) == 200) {
            completed.add(key);
        }
        if (post("/v1/operations", "{'id': '%s', 'timeout': '1h'}", key) == 201) {
            created.add(key);
        }
    }

    private int post(String path, String template, Object... values) {
        int status = api.post(path, template, values).status();
        statuses.add(status);
        return status;
    }
}
