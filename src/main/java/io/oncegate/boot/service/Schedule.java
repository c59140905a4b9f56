package io.oncegate.boot.service;

import static io.quarkus.scheduler.Scheduled.ConcurrentExecution.SKIP;

import io.oncegate.delivery.Sweep;
import io.quarkus.scheduler.Scheduled;
import jakarta.inject.Singleton;
import java.util.concurrent.CompletionStage;

/** When the service sweeps. */
@Singleton
class Schedule {
    private final Sweep sweep;

    Schedule(Sweep sweep) {
        this.sweep = sweep;
    }

    @Scheduled(identity = "oncegate-deadlines", every = "1s")
    void deadlines() {
        sweep.sweepDeadlines();
    }

    @Scheduled(identity = "oncegate-signals", every = "1s", concurrentExecution = SKIP)
    CompletionStage<Void> signals() {
        return sweep.removeOldSignals();
    }

    @Scheduled(identity = "oncegate-claims", every = "10m", concurrentExecution = SKIP)
    CompletionStage<Void> claims() {
        return sweep.removeForgottenClaims();
    }
}
