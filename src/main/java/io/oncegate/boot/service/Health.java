package io.oncegate.boot.service;

import io.oncegate.boot.StoreProbe;
import io.smallrye.health.api.AsyncHealthCheck;
import io.smallrye.health.api.Wellness;
import io.smallrye.mutiny.Uni;
import io.vertx.core.Future;
import jakarta.inject.Singleton;
import org.eclipse.microprofile.health.HealthCheckResponse;
import org.eclipse.microprofile.health.Readiness;

/** An outage shows in /q/health alone: in readiness it would unroute every replica, in liveness restart them. */
final class Health {
    private Health() {}

    private static Uni<HealthCheckResponse> check(String name, Future<?> outcome) {
        return Uni.createFrom()
                .completionStage(outcome.map(HealthCheckResponse.up(name))
                        .otherwise(HealthCheckResponse.down(name))
                        .toCompletionStage());
    }

    @Wellness
    @Singleton
    static class StoreWritable implements AsyncHealthCheck {
        private final StoreProbe probe;

        StoreWritable(StoreProbe probe) {
            this.probe = probe;
        }

        @Override
        public Uni<HealthCheckResponse> call() {
            return check("store can be written", probe.write());
        }
    }

    @Readiness
    @Singleton
    static class StoreReached implements AsyncHealthCheck {
        private final StoreProbe probe;

        StoreReached(StoreProbe probe) {
            this.probe = probe;
        }

        @Override
        public Uni<HealthCheckResponse> call() {
            return check("store has answered", probe.firstAnswer());
        }
    }
}
