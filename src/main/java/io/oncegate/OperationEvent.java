package io.oncegate;

import java.time.Instant;

/**
 * Tells of what happened to an {@link Operation} that its creator did not do itself.
 *
 * <pre>{@code
 * void onSilence(@Observes OperationEvent event) {
 *     if (event.type() == OperationEvent.Type.TIMED_OUT) {
 *         orders.close(event.operation().id());
 *     }
 * }
 * }</pre>
 *
 * <p>It is fired on one of the app's instances, on a worker thread, for the queue {@code default} and each queue with
 * {@code oncegate.queues.<name>.observed=true}. It stays queued until an observer has run and all have returned. If one
 * throws, or they take over 30 seconds, it comes again to all of them: observers must be harmless to repeat.
 *
 * @param id the same at every attempt, and never reused
 * @param attempt starts at 1
 * @param operation as it stands at this attempt
 */
public record OperationEvent(String id, Type type, Instant timestamp, int attempt, Operation operation) {
    /** The first three come through a callback, after a held answer, or with {@link NewOperation#notifyAlways}. */
    public enum Type {
        COMPLETED,
        FAILED,
        CANCELLED,
        TIMED_OUT,
        /** A result came once the operation was settled; see {@link Operation#lateResults}. */
        LATE_RESULT
    }
}
