package io.oncegate;

import io.smallrye.mutiny.Uni;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Waits for answers that may never come. An operation has one outcome: it is completed, failed or cancelled before its
 * deadline, or it times out and an {@link OperationEvent} says so, whichever instances crash meanwhile.
 *
 * <pre>{@code
 * operations.create(NewOperation.within(Duration.ofMinutes(15)).withId(order.id()));
 * supplier.ask(order);
 * // When the supplier answers:
 * operations.complete(order.id(), answer);
 * }</pre>
 *
 * <p>Inject it. Each call blocks until the store has acknowledged it, and has a twin for reactive code. Bad input and a
 * store that is down are a {@link RefusedException}.
 */
public interface Operations {
    /**
     * Creates it, or returns the one that was created with the same id and fields.
     *
     * @throws RefusedException {@link Refusal#KEY_REUSED} if the id was used with other fields
     */
    default Operation create(NewOperation operation) {
        return createAsync(operation).await().indefinitely();
    }

    /** {@link #create(NewOperation)}, once it is subscribed to. */
    Uni<Operation> createAsync(NewOperation operation);

    /** Empty if there is none, or its retention is over. */
    default Optional<Operation> get(String id) {
        return getAsync(id).await().indefinitely();
    }

    /** {@link #get(String)}, once it is subscribed to. */
    Uni<Optional<Operation>> getAsync(String id);

    /** Waits up to a minute for the outcome. When the wait is over, the operation is still pending. */
    default Optional<Operation> get(String id, Duration wait) {
        return getAsync(id, wait).await().indefinitely();
    }

    /** {@link #get(String, Duration)}, once it is subscribed to. */
    Uni<Optional<Operation>> getAsync(String id, Duration wait);

    /** The pending operations with the nearest deadlines, at most 1,000. */
    default List<Operation> pending(int limit) {
        return pendingAsync(limit).await().indefinitely();
    }

    /** {@link #pending(int)}, once it is subscribed to. */
    Uni<List<Operation>> pendingAsync(int limit);

    /**
     * Completes it; an exact repeat is harmless.
     *
     * @throws RefusedException {@link Refusal#ALREADY_SETTLED} if it has another outcome. The result is then kept and
     *     reported as {@link OperationEvent.Type#LATE_RESULT}. {@link Refusal#NOT_FOUND} if there is no such operation
     */
    default Operation complete(String id, @Nullable Object result) {
        return completeAsync(id, result).await().indefinitely();
    }

    /** {@link #complete(String, Object)}, once it is subscribed to. */
    Uni<Operation> completeAsync(String id, @Nullable Object result);

    /** Completes it even before it is created, for an id that the remote side makes. Empty if the result is held for it. */
    default Optional<Operation> complete(String id, @Nullable Object result, Duration hold) {
        return completeAsync(id, result, hold).await().indefinitely();
    }

    /** {@link #complete(String, Object, Duration)}, once it is subscribed to. */
    Uni<Optional<Operation>> completeAsync(String id, @Nullable Object result, Duration hold);

    /** Fails it, and is refused like {@link #complete(String, Object)}; a late error is not kept. */
    default Operation fail(String id, @Nullable Object error) {
        return failAsync(id, error).await().indefinitely();
    }

    /** {@link #fail(String, Object)}, once it is subscribed to. */
    Uni<Operation> failAsync(String id, @Nullable Object error);

    /** Fails it even before it is created. Empty if the error is held for it. */
    default Optional<Operation> fail(String id, @Nullable Object error, Duration hold) {
        return failAsync(id, error, hold).await().indefinitely();
    }

    /** {@link #fail(String, Object, Duration)}, once it is subscribed to. */
    Uni<Optional<Operation>> failAsync(String id, @Nullable Object error, Duration hold);

    /** Cancels it, and is refused like {@link #complete(String, Object)}. */
    default Operation cancel(String id) {
        return cancelAsync(id).await().indefinitely();
    }

    /** {@link #cancel(String)}, once it is subscribed to. */
    Uni<Operation> cancelAsync(String id);

    /** Moves a pending operation's deadline to this long from now: a heartbeat. */
    default Operation extend(String id, Duration timeout) {
        return extendAsync(id, timeout).await().indefinitely();
    }

    /** {@link #extend(String, Duration)}, once it is subscribed to. */
    Uni<Operation> extendAsync(String id, Duration timeout);

    /** Moves a pending operation's deadline. */
    default Operation extend(String id, Instant deadline) {
        return extendAsync(id, deadline).await().indefinitely();
    }

    /** {@link #extend(String, Instant)}, once it is subscribed to. */
    Uni<Operation> extendAsync(String id, Instant deadline);
}
