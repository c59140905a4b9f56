package io.oncegate.service;

import static io.oncegate.testing.Api.fresh;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertTimeout;

import io.oncegate.testing.Answer;
import io.oncegate.testing.Api;
import io.oncegate.testing.EventQueue;
import io.oncegate.testing.Service;
import io.oncegate.testing.StoreUnderTest;
import io.oncegate.testing.Stores.OnEveryServer;
import io.oncegate.testing.Stores.OnEveryStore;
import io.oncegate.testing.Together;
import io.oncegate.testing.Wait;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Without its store the service fails closed, and it recovers with no restart. */
@Execution(ExecutionMode.CONCURRENT)
class OutageIT {
    @OnEveryServer
    void aFrozenStoreMeansQuickRefusalsAndThenRecovery(StoreUnderTest.Server store) {
        survivesUnderLoad(store, store::pause, store::resume);
    }

    @OnEveryServer
    void aStoreThatDiesMeansQuickRefusalsAndThenRecovery(StoreUnderTest.Server store) {
        survivesUnderLoad(store, store::kill, store::restart);
    }

    private static void survivesUnderLoad(StoreUnderTest store, Runnable fault, Runnable repair) {
        try (var service = Service.on(store).start();
                var load = new Load(service.api())) {
            Api api = service.api();
            load.awaitProgress();
            EventQueue queue = EventQueue.fresh(api);
            Answer created = queue.create("'timeout': '1s'");

            fault.run();

            assertRefusesInTime(api);
            Health.awaitOutage(api);
            Wait.untilPast(created.instant("deadline"));

            repair.run();

            Health.awaitTimeout(queue);
            Health.awaitRecovery(api);
            load.awaitProgress();
            load.assertNothingLost(api);
            assertThat(load.statuses()).containsOnly(200, 201, 503);
        }
    }

    private static void assertRefusesInTime(Api api) {
        List<Supplier<Answer>> calls = List.of(
                () -> api.post("/v1/locks/" + fresh()),
                () -> api.post("/v1/claims/" + fresh(), "{'wait': '60s'}"),
                () -> api.post("/v1/operations", "{'timeout': '1h'}"),
                () -> api.get("/v1/operations/any?wait=60s"),
                () -> api.post("/v1/queues/any/receive", "{'wait': '60s'}"),
                () -> api.post("/v1/queues/any/redeliver"));
        Together.run(calls.size(), i -> assertTimeout(Duration.ofSeconds(15), calls.get(i)::get))
                .forEach(Health::assertRefusedForNow);
        // A loaded machine can delay any one answer, but a limit that is too long delays them all.
        Wait.until("a refusal comes within 2 s", () -> {
            Instant asked = Instant.now();
            Health.assertRefusedForNow(calls.get(0).get());
            return Instant.now().isBefore(asked.plusSeconds(2));
        });
    }

    @OnEveryServer
    void aServiceThatStartsBeforeItsStoreIsNotReadyUntilTheStoreAnswers(StoreUnderTest.Server store) {
        store.kill();
        try (var service = Service.on(store)) {
            assertThat(service.launch()).as(service.log()).isTrue();
            Api api = service.api();
            api.get("/q/health/live").is(200);
            api.get("/q/health/ready").is(503);
            Health.assertRefusedForNow(api.post("/v1/locks/form"));

            store.restart();

            Health.awaitRecovery(api);
            api.get("/q/health/ready").is(200);
        }
    }

    @OnEveryStore
    void aFullStoreRefusesNewWorkLosesNothingAndRecovers(StoreUnderTest store) {
        try (var service = Service.on(store).start();
                var load = new Load(service.api())) {
            Api api = service.api();
            load.awaitProgress();
            EventQueue queue = EventQueue.fresh(api);
            Answer created = queue.create("'timeout': '1s'");

            store.fill(service);

            Health.assertRefusedForNow(api.post("/v1/locks/refused", "{'expire': '1h'}"));
            Health.assertRefusedForNow(api.post("/v1/claims/refused"));
            Health.assertRefusedForNow(api.post("/v1/operations", "{'id': 'refused', 'timeout': '1h'}"));
            Health.awaitOutage(api);
            Wait.untilPast(created.instant("deadline"));

            store.makeRoom(service);

            Health.awaitTimeout(queue);
            Health.awaitRecovery(api);
            load.assertNothingLost(api);
            assertThat(load.statuses()).isSubsetOf(200, 201, 503);
            api.post("/v1/locks/refused").is(201);
            api.post("/v1/claims/refused").is(201);
            api.get("/v1/operations/refused").isProblem(404, "not-found");
        }
    }
}
