package io.oncegate.delivery;

import io.oncegate.rules.operation.Event;
import io.vertx.core.Future;

/** Where a pushed queue's events go. */
public interface Recipient {
    /** Success acknowledges the event. A failure's message becomes its {@code lastError}, so it holds no secret. */
    Future<?> deliver(Event event);
}
