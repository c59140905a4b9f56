package io.oncegate.operate;

import static io.oncegate.testing.Api.fresh;
import static org.assertj.core.api.Assertions.assertThat;

import io.oncegate.testing.Api;
import io.oncegate.testing.RedisUnderTest;
import io.oncegate.testing.Service;
import io.oncegate.testing.Together;
import io.oncegate.testing.Wait;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** Clients that never retry, behind a balancer that follows readiness as a Kubernetes Service does. */
class RollingRestartIT {
    private final AtomicInteger payments = new AtomicInteger();
    private volatile List<Api> routed;
    private volatile boolean done;

    @Test
    void twoInstancesRestartedInTurnFailNoCallAndLeaveNoClaimUnknown() {
        try (var store = new RedisUnderTest();
                Service first =
                        Service.on(store).set("quarkus.shutdown.delay", "3s").start();
                Service second =
                        Service.on(store).set("quarkus.shutdown.delay", "3s").start()) {
            routed = List.of(first.api(), second.api());
            CompletableFuture<?> clients = Together.inBackground(() -> Together.run(4, client -> pay()));
            try {
                restart(first, second, clients);
                restart(second, first, clients);
            } finally {
                done = true;
            }
            clients.join();

            // Past every lease, so that a claim which was left open would show.
            String last = fresh();
            first.api().post("/v1/claims/" + last, "{'lease': '2s'}").is(201);
            assertThat(Wait.until(
                            () -> first.api().all("/v1/claims?state=unknown", "claims"), unknown -> !unknown.isEmpty()))
                    .map(claim -> claim.get("key").asText())
                    .containsExactly(last);
        }
    }

    private void restart(Service restarted, Service other, CompletableFuture<?> clients) {
        awaitPayments(clients);
        restarted.terminate();
        Wait.until(() -> restarted.api().get("/q/health/ready"), answer -> answer.status() == 503);
        routed = List.of(other.api());
        restarted.awaitExit();
        assertThat(restarted.log()).doesNotContain("ERROR");
        routed = List.of(restarted.start().api(), other.api());
        awaitPayments(clients);
    }

    private void awaitPayments(CompletableFuture<?> clients) {
        int goal = payments.get() + 100;
        Wait.until("more is paid", () -> payments.get() >= goal || clients.isDone());
    }

    private boolean pay() {
        while (!done) {
            String claim = "/v1/claims/" + fresh();
            String token = anyInstance().post(claim, "{'lease': '2s'}").is(201).text("token");
            anyInstance().post(claim + "/complete", "{'token': '%s'}", token).is(200);
            payments.incrementAndGet();
        }
        return true;
    }

    private Api anyInstance() {
        List<Api> instances = routed;
        return instances.get(ThreadLocalRandom.current().nextInt(instances.size()));
    }
}
