package io.oncegate.gateway;

import io.vertx.core.impl.ContextInternal;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A timer that every request sets and few need. It skips the shared map in which Vert.x files its own. */
final class Alarm implements Runnable {
    private final ContextInternal context;
    private final long millis;
    private final Runnable action;
    private @Nullable ScheduledFuture<?> scheduled;

    Alarm(ContextInternal context, long millis, Runnable action) {
        this.context = context;
        this.millis = millis;
        this.action = action;
    }

    void set() {
        cancel();
        scheduled = context.nettyEventLoop().schedule(this, millis, TimeUnit.MILLISECONDS);
    }

    void cancel() {
        if (scheduled != null) {
            scheduled.cancel(false);
            scheduled = null;
        }
    }

    @Override
    public void run() {
        scheduled = null;
        context.dispatch(action);
    }
}
