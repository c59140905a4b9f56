package io.oncegate.service;

import static io.oncegate.testing.Api.fresh;
import static io.oncegate.testing.Json.each;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertTimeout;

import com.fasterxml.jackson.databind.JsonNode;
import io.oncegate.testing.Answer;
import io.oncegate.testing.Api;
import io.oncegate.testing.EventQueue;
import io.oncegate.testing.Service;
import io.oncegate.testing.StoreUnderTest;
import io.oncegate.testing.Stores.OnEveryStore;
import io.oncegate.testing.Together;
import io.oncegate.testing.Wait;
import io.oncegate.testing.WebhookReceiver;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Many events at once hold up nothing else. How fast they go is for the benchmarks to say. */
@Execution(ExecutionMode.CONCURRENT)
class BacklogIT {
    @OnEveryStore
    void tenThousandThatAreDueAtOnceAllArriveWhileTheApiAnswers(StoreUnderTest store) {
        allArrive(store, 10);
    }

    @Tag("full")
    @OnEveryStore
    void aHundredThousandThatAreDueAtOnceAllArriveWhileTheApiAnswers(StoreUnderTest store) {
        allArrive(store, 100);
    }

    private static void allArrive(StoreUnderTest store, int thousands) {
        try (var service = Service.on(store).start()) {
            Api api = service.api();
            EventQueue queue = EventQueue.fresh(api);
            Instant deadline = Instant.now().plusSeconds(2).plusMillis(thousands * 200L);
            var ids = new HashSet<String>();
            for (int i = 0; i < thousands; i++) {
                ids.addAll(queue.createMany(1000, "'deadline': '%s'", deadline));
            }
            Wait.untilPast(deadline);

            var receiving = Together.inBackground(() -> queue.drain(ids.size()));
            while (!receiving.isDone()) {
                assertTimeout(Duration.ofSeconds(10), () -> api.post("/v1/locks/" + fresh()))
                        .is(201);
                Wait.untilPast(Instant.now());
            }

            List<JsonNode> events = receiving.join();
            assertThat(events.size()).isEqualTo(ids.size());
            each(events, "/operation/id").forEach(ids::remove);
            assertThat(ids).as("operations whose event never came").isEmpty();
            assertThat(queue.depth()).isZero();
        }
    }

    @OnEveryStore
    void aHangingWebhookDelaysNoOtherQueue(StoreUnderTest store) {
        try (var webhooks = WebhookReceiver.start();
                var service = Service.on(store)
                        .pushing("hanging", webhooks)
                        .pushing("healthy", webhooks)
                        .start()) {
            webhooks.answer("/hanging", WebhookReceiver.HANG);
            var hanging = new EventQueue(service.api(), "hanging");
            hanging.createMany(500, "'timeout': '1ms'");
            Wait.until(hanging::depth, depth -> depth == 500);
            Wait.until(() -> webhooks.at("/hanging"), deliveries -> !deliveries.isEmpty());

            Answer created = new EventQueue(service.api(), "healthy").create("'timeout': '200ms'");

            Instant deadline = created.instant("deadline");
            assertThat(webhooks.await(created.text("id"), 1).get(0).at()).isBetween(deadline, deadline.plusSeconds(8));
            assertThat(hanging.depth()).isEqualTo(500);
        }
    }
}
