package io.oncegate.delivery;

import io.oncegate.rules.Futures;
import io.oncegate.rules.Watchers;
import io.oncegate.rules.claim.ClaimService;
import io.oncegate.rules.operation.OperationService;
import io.oncegate.store.EventLoops;
import io.oncegate.store.StoreException;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jboss.logging.Logger;

/** Times out what is due and clears what is over. It runs on every instance, with no leader, and outlives any error. */
@Singleton
public class Sweep {
    private static final Logger LOG = Logger.getLogger(Sweep.class);

    /** Bounds how late the sweep learns of a deadline that was set after its last pass. */
    private static final long MAX_PAUSE_MS = 40;

    private final Vertx vertx;
    private final OperationService operations;
    private final ClaimService claims;
    private final Watchers watchers;
    private final Context loop;
    private final List<TenantSweep> tenants;
    private volatile boolean stopped;

    /** The tenants whose records are swept. */
    public record Tenants(Set<String> names) {}

    Sweep(Vertx vertx, OperationService operations, ClaimService claims, Watchers watchers, Tenants tenants) {
        this.vertx = vertx;
        this.operations = operations;
        this.claims = claims;
        this.watchers = watchers;
        this.loop = EventLoops.newContext(vertx);
        this.tenants = tenants.names().stream().map(TenantSweep::new).toList();
    }

    /** To be called once a second, which restarts what failed; between those calls each pass arms a timer for the next. */
    public void sweepDeadlines() {
        loop.runOnContext(ignored -> tenants.forEach(TenantSweep::start));
    }

    public CompletionStage<Void> removeOldSignals() {
        return surviving(watchers.removeOldSignals());
    }

    public CompletionStage<Void> removeForgottenClaims() {
        return surviving(Futures.all(tenants.stream()
                .map(tenant -> claims.removeForgotten(tenant.name).<Void>mapEmpty())
                .toList()));
    }

    /** Keeps time without a scheduler, since an app's may be absent, switched off or clustered. */
    public void startTimers(boolean withDeadlines) {
        loop.runOnContext(ignored -> {
            if (withDeadlines) {
                sweepDeadlines();
                vertx.setPeriodic(1_000, id -> sweepDeadlines());
            }
            repeat(1_000, this::removeOldSignals);
            repeat(600_000, this::removeForgottenClaims);
        });
    }

    public void stop() {
        stopped = true;
    }

    private void repeat(long pause, Supplier<CompletionStage<Void>> pass) {
        if (!stopped) {
            Future.fromCompletionStage(pass.get(), loop)
                    .onComplete(done -> vertx.setTimer(pause, id -> repeat(pause, pass)));
        }
    }

    private static CompletionStage<Void> surviving(Future<?> pass) {
        return pass.onFailure(Sweep::report).<Void>mapEmpty().otherwiseEmpty().toCompletionStage();
    }

    private static void report(Throwable failure) {
        // The store tells of its own outages.
        if (!(failure instanceof StoreException store) || store.kind() == StoreException.Kind.MISCONFIGURED) {
            LOG.errorf("A sweep failed and will be repeated: %s", failure);
        }
    }

    /** Touched on the loop alone. */
    private final class TenantSweep {
        private final String name;
        private boolean running;

        TenantSweep(String name) {
            this.name = name;
        }

        void start() {
            if (!running) {
                running = true;
                pass();
            }
        }

        private void pass() {
            if (stopped) {
                return;
            }
            long began = System.nanoTime();
            operations
                    .timeOutDue(name)
                    .onSuccess(nextDueIn -> {
                        long pause = Math.min(nextDueIn, MAX_PAUSE_MS)
                                - TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - began);
                        if (pause > 0) {
                            vertx.setTimer(pause, id -> pass());
                        } else {
                            pass();
                        }
                    })
                    .onFailure(failure -> {
                        running = false;
                        report(failure);
                    });
        }
    }
}
