package io.oncegate;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Something that is to be answered by a deadline, as it stood when it was read.
 *
 * @param callbackToken settles it by {@code POST /v1/callbacks/<token>} on an Oncegate service that shares the store
 * @param data what it was created with
 * @param result set if it is completed
 * @param error set if it has failed
 * @param lateResults results that came once it was settled, such as a payment for an order that was closed
 */
public record Operation(
        String id,
        State state,
        String queue,
        Instant createdAt,
        Instant deadline,
        String callbackToken,
        @Nullable Payload data,
        @Nullable Payload result,
        @Nullable Payload error,
        @Nullable Instant settledAt,
        List<LateResult> lateResults) {

    /** Every state but the first is final. */
    public enum State {
        PENDING,
        COMPLETED,
        FAILED,
        CANCELLED,
        TIMED_OUT
    }

    /** A result that changed nothing, and may need to be undone. */
    public record LateResult(Payload result, Instant receivedAt) {}

    /** Leaves out the token and the payloads, which do not belong in a log. */
    @Override
    public String toString() {
        return "Operation " + id + " (" + state + ")";
    }
}
