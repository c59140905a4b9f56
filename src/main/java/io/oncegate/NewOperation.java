package io.oncegate;

import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What {@link Operations#create} is asked for. Start from {@link #within} or {@link #by}:
 *
 * <pre>{@code
 * operations.create(NewOperation.within(Duration.ofMinutes(15)).withId(order.id()).withData(order));
 * }</pre>
 */
public record NewOperation(
        @Nullable Duration timeout,
        @Nullable Instant deadline,
        @Nullable String id,
        String queue,
        @Nullable Object data,
        boolean alwaysNotify,
        Duration retention) {

    /** Times out this long after it is created, by the store's clock. */
    public static NewOperation within(Duration timeout) {
        return new NewOperation(timeout, null, null, "default", null, false, Duration.ofDays(1));
    }

    /** Times out at this instant; at once if it is past. */
    public static NewOperation by(Instant deadline) {
        return new NewOperation(null, deadline, null, "default", null, false, Duration.ofDays(1));
    }

    /** With an id of your own, creating it again is harmless. Otherwise one is generated. */
    public NewOperation withId(String ownId) {
        return new NewOperation(timeout, deadline, ownId, queue, data, alwaysNotify, retention);
    }

    /** Where its events go, instead of {@code default}. */
    public NewOperation withQueue(String name) {
        return new NewOperation(timeout, deadline, id, name, data, alwaysNotify, retention);
    }

    /** Comes back with the operation and its events; at most 256 KiB of JSON. */
    public NewOperation withData(@Nullable Object value) {
        return new NewOperation(timeout, deadline, id, queue, value, alwaysNotify, retention);
    }

    /** Asks for an event also when you complete, fail or cancel it yourself. */
    public NewOperation notifyAlways() {
        return new NewOperation(timeout, deadline, id, queue, data, true, retention);
    }

    /** How long it is kept once it is settled and its events are delivered, instead of a day. */
    public NewOperation withRetention(Duration kept) {
        return new NewOperation(timeout, deadline, id, queue, data, alwaysNotify, kept);
    }
}
