package io.oncegate.service;

import static io.oncegate.testing.EventQueue.callback;
import static io.oncegate.testing.Json.each;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.oncegate.testing.Answer;
import io.oncegate.testing.Api;
import io.oncegate.testing.EventQueue;
import io.oncegate.testing.Service;
import io.oncegate.testing.StoreUnderTest;
import io.oncegate.testing.Stores.OnEveryStore;
import io.oncegate.testing.Wait;
import io.oncegate.testing.WebhookReceiver;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** SIGKILL, and a new start on the same store. */
@Execution(ExecutionMode.CONCURRENT)
class CrashIT {
    @OnEveryStore
    void whatWasAcknowledgedUnderLoadSurvives(StoreUnderTest store) {
        try (var service = Service.on(store).start();
                var load = new Load(service.api())) {
            service.api().post("/v1/locks/form", "{'expire': '1h'}").is(201);
            EventQueue queue = EventQueue.fresh(service.api());
            Answer pending = queue.create("'timeout': '1h'");
            load.awaitProgress();

            Api api = service.restart().api();

            load.assertNothingLost(api);
            api.post("/v1/locks/form").isProblem(409, "duplicate-submit");
            api.post(callback(pending), "1").is(200).has("{'state': 'completed'}");
            assertThat(queue.via(api).depth()).isEqualTo(1);
        }
    }

    @OnEveryStore
    void workThatWasRunningIsUnknownUntilResolvedAndALeasedEventComesAgain(StoreUnderTest store) {
        try (var service = Service.on(store).start()) {
            Answer started =
                    service.api().post("/v1/claims/payment", "{'lease': '2s'}").is(201);
            EventQueue queue = EventQueue.fresh(service.api());
            queue.create("'timeout': '1ms'");
            JsonNode taken = queue.receive("'wait': '60s', 'lease': '2s'").get(0);

            Api api = service.restart().api();

            assertThat(queue.via(api).next().get("id")).isEqualTo(taken.get("id"));
            Wait.untilPast(started.instant("leaseEndsAt"));
            api.post("/v1/claims/payment").isProblem(409, "outcome-unknown");
            assertThat(each(api.all("/v1/claims?state=unknown", "claims"), "/key"))
                    .containsExactly("payment");
            api.post("/v1/claims/payment/resolve", "{'done': false}").is(204);
            api.post("/v1/claims/payment").is(201);
        }
    }

    @OnEveryStore
    void aDeadlineThatPassedWhileNothingRanIsReportedUnasked(StoreUnderTest store) {
        try (var webhooks = WebhookReceiver.start();
                var service = Service.on(store).start()) {
            Answer created = new EventQueue(service.api(), "alerts").create("'timeout': '2s'");
            service.kill();
            Wait.untilPast(created.instant("deadline"));

            assertThat(service.pushing("alerts", webhooks).launch()).isTrue();

            JsonNode event = webhooks.await(created.text("id"), 1).get(0).event();
            assertThat(event.get("type").asText()).isEqualTo("operation.timed-out");
        }
    }
}
