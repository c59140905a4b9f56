package io.oncegate.service;

import static io.oncegate.testing.Api.fresh;
import static org.assertj.core.api.Assertions.assertThat;

import io.oncegate.testing.Api;
import io.oncegate.testing.ClusterUnderTest;
import io.oncegate.testing.RedisNodes;
import io.oncegate.testing.RedisServer;
import io.oncegate.testing.SentinelUnderTest;
import io.oncegate.testing.Service;
import io.oncegate.testing.Wait;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Nothing is answered that the loss of a Redis primary could take back. */
@Execution(ExecutionMode.CONCURRENT)
class ReplicasIT {
    @Test
    void aSentinelFailOverUnderLoadLosesNothingThoughASentinelHangs() {
        try (var store = SentinelUnderTest.failingOver()) {
            survivesFailOver(
                    store, store.entrances().get(0)::pause, store.entrances().get(0)::resume);
        }
    }

    @Test
    void aClusterFailOverUnderLoadLosesNothing() {
        try (var store = ClusterUnderTest.failingOver()) {
            survivesFailOver(store, () -> {}, () -> {});
        }
    }

    private static void survivesFailOver(RedisNodes store, Runnable hinder, Runnable relieve) {
        try (var service = Service.on(store).start();
                var load = new Load(service.api())) {
            load.awaitProgress();
            store.awaitHealth();
            RedisServer primary = store.primaryOf("{0}");
            RedisServer heir = store.replicaOf(primary);
            hinder.run();

            // The primary goes on for a while without its replica; what it takes meanwhile dies with it.
            heir.pause();
            primary.call("CLIENT", "KILL", "TYPE", "replica");
            Health.awaitOutage(service.api());
            primary.kill();
            heir.resume();
            heir.awaitPromotion();
            primary.restart();

            Health.awaitRecovery(service.api());
            relieve.run();
            store.awaitHealth();
            load.awaitProgress();
            load.assertNothingLost(service.api());
            assertThat(load.statuses()).containsOnly(200, 201, 503);
        }
    }

    @Test
    void aReplicaThatWasSeenOnceIsWaitedForUntilTheSettingSaysOtherwise() {
        try (var primary = RedisServer.start();
                var replica = RedisServer.start();
                var service = Service.unconfigured()
                        .set("quarkus.redis.hosts", primary.url())
                        .start()) {
            Api api = service.api();
            api.post("/v1/operations", "{'id': 'order', 'timeout': '1h'}").is(201);
            replica.follow(primary);
            Wait.until("the store records the replica", () -> primary.keys().contains("oncegate:{0}:replicas"));
            Health.awaitRecovery(api);

            replica.pause();
            Health.assertRefusedForNow(api.post("/v1/locks/" + fresh()));
            Health.assertRefusedForNow(api.get("/v1/operations/order"));

            replica.kill();
            service.kill();
            assertThat(service.launch()).isTrue();
            Health.assertRefusedForNow(service.api().post("/v1/claims/payment"));
            assertThat(service.log()).contains("oncegate.redis.replicas");

            service.set("oncegate.redis.replicas", "0").restart();
            service.api().post("/v1/claims/payment").is(201);
            assertThat(primary.keys()).doesNotContain("oncegate:{0}:replicas");
        }
    }

    @Test
    void aReplicationClientFindsThePrimaryAndWaitsForAsManyReplicasAsAreSet() {
        try (var primary = RedisServer.start();
                var first = RedisServer.start();
                var second = RedisServer.start();
                var service = Service.unconfigured()) {
            first.follow(primary);
            second.follow(primary);
            service.set("quarkus.redis.hosts", first.url())
                    .set("quarkus.redis.client-type", "replication")
                    .set("oncegate.redis.replicas", "2")
                    .start();
            service.api().post("/v1/locks/" + fresh()).is(201);

            second.pause();
            Health.assertRefusedForNow(service.api().post("/v1/locks/" + fresh()));

            second.resume();
            Health.awaitRecovery(service.api());
        }
    }
}
