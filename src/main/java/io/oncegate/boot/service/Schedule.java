package io.oncegate.boot.service;

import static io.quarkus.scheduler.Scheduled.ConcurrentExecution.SKIP;

import io.oncegate.delivery.Sweep;
import io.quarkus.runtime.StartupEvent;
import io.quarkus.scheduler.Scheduled;
import io.quarkus.scheduler.Scheduler;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import jakarta.interceptor.Interceptor;
import java.util.concurrent.CompletionStage;

/** When the service sweeps. */
@Singleton
class Schedule {
    private final Sweep sweep;

    Schedule(Sweep sweep) {
        this.sweep = sweep;
    }

    /** Comes last, since a start that fails closes nothing that a sweep may be using. */
    void begin(@Observes @Priority(Interceptor.Priority.PLATFORM_AFTER) StartupEvent event, Scheduler scheduler) {
        scheduler.resume();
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
