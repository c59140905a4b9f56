package io.oncegate.service;

import static io.oncegate.testing.Api.fresh;
import static io.oncegate.testing.EventQueue.callback;
import static io.oncegate.testing.EventQueue.path;
import static org.assertj.core.api.Assertions.assertThat;

import io.oncegate.testing.Answer;
import io.oncegate.testing.Api;
import io.oncegate.testing.EventQueue;
import io.oncegate.testing.Service;
import io.oncegate.testing.StoreUnderTest;
import io.oncegate.testing.Stores.OnEveryStore;
import io.oncegate.testing.Wait;
import io.oncegate.testing.WebhookReceiver;
import io.oncegate.testing.WebhookReceiver.Delivery;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** What the service leaves behind. */
@Execution(ExecutionMode.CONCURRENT)
class TracesIT {
    @OnEveryStore
    void afterEveryRetentionOnlyTheFormatAndQueueNamesAreLeft(StoreUnderTest store) {
        try (var service = Service.on(store).start()) {
            Api api = service.api();
            EventQueue queue = EventQueue.fresh(api);
            api.post("/v1/locks/form", "{'expire': '100ms'}").is(201);
            endClaimsInEveryWay(api);
            api.post("/v1/operations/never-created/complete", "{'hold': '100ms'}")
                    .is(202);
            api.post(path(queue.create("'timeout': '1h', 'retention': '100ms'")) + "/cancel")
                    .is(200);
            api.post(callback(queue.create("'timeout': '1ms', 'retention': '100ms'")) + "/fail", "1")
                    .is(200);
            api.post(queue.path() + "/redeliver").is(202);
            assertThat(store.leftovers()).isNotEmpty();

            queue.drain(1);

            Wait.untilAsserted(() -> assertThat(store.leftovers()).isEmpty());
        }
    }

    private static void endClaimsInEveryWay(Api api) {
        String token = fresh();
        for (String key : List.of("completed", "released", "resolved")) {
            api.post("/v1/claims/" + key, "{'token': '%s', 'lease': '1ms', 'retention': '100ms'}", token)
                    .is(201);
        }
        Wait.untilPast(Instant.now());
        api.post("/v1/claims/completed/complete", "{'token': '%s'}", token).is(200);
        api.post("/v1/claims/released/release", "{'token': '%s'}", token).is(204);
        api.post("/v1/claims/resolved/resolve", "{'done': true}").is(204);
    }

    @OnEveryStore
    void noCredentialIsInTheStoreOrTheLog(StoreUnderTest store) {
        String key = fresh();
        String wrongKey = fresh();
        String session = fresh();
        try (var webhooks = WebhookReceiver.start();
                var service = Service.on(store)
                        .set("oncegate.tenants.acme.api-key", key)
                        .pushing("refusing", webhooks)
                        .set("oncegate.queues.refusing.tenant", "acme")
                        .start()) {
            webhooks.answer("/refusing", 500);
            Api api = service.api().as(key).with("Cookie", "session=" + session).with("token", session);
            api.post("/v1/locks/form", "{'expire': '1h'}").is(201);
            api.post("/v1/claims/payment").is(201);
            api.post("/v1/claims/payment", "{").is(400);
            api.as(wrongKey).post("/v1/locks/form").is(401);
            api.post("/v1/queues/refusing/redeliver").is(202);
            Answer created = new EventQueue(api, "refusing").create("'timeout': '1ms', 'data': 'plainly-stored'");
            Delivery delivery = webhooks.await(created.text("id"), 2).get(0);
            service.kill();

            var secrets = List.of(key, wrongKey, session, WebhookReceiver.SECRET.substring("whsec_".length()));
            String contents = store.contents();
            assertThat(contents.contains("plainly-stored"))
                    .as("the search can see what is stored")
                    .isTrue();
            assertThat(secrets).noneMatch(contents::contains);
            assertThat(service.log() + delivery.headers().map() + delivery.body())
                    .doesNotContain(secrets);
        }
    }
}
