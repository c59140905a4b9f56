package io.oncegate.store;

import io.vertx.core.Context;
import io.vertx.core.Vertx;
import io.vertx.core.impl.ContextInternal;
import io.vertx.core.impl.VertxInternal;

/**
 * Contexts for parts that keep their state on one event loop instead of under a lock. They belong to no request and no
 * verticle, so their timers and connections outlive the HTTP server during a shutdown.
 */
public final class EventLoops {
    private EventLoops() {}

    public static Context newContext(Vertx vertx) {
        return ((VertxInternal) vertx).createEventLoopContext();
    }

    static Context newContextOnCurrentLoop() {
        ContextInternal current = ContextInternal.current();
        return current.owner().createEventLoopContext(current.nettyEventLoop(), null, current.classLoader());
    }
}
