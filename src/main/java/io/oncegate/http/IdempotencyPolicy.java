package io.oncegate.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.oncegate.rules.claim.ClaimRequest;
import java.util.Set;

/**
 * How requests with a key are run once. Durations are milliseconds.
 *
 * @param waitTime how long a repeat waits for the first attempt
 * @param maxStoredResponse the bytes of the largest body that is kept for repeats
 */
public record IdempotencyPolicy(
        long retention, long lease, long waitTime, boolean takeover, Set<Integer> releaseOn, int maxStoredResponse) {
    public static final int MOST_STORED = 8 << 20;

    public static final IdempotencyPolicy DEFAULT = new IdempotencyPolicy(
            ClaimRequest.DEFAULT_RETENTION,
            ClaimRequest.DEFAULT_LEASE,
            0,
            false,
            Set.of(400, 401, 403, 404, 405, 406, 413, 415, 422, 429),
            1 << 20);

    public IdempotencyPolicy withRetention(long millis) {
        return new IdempotencyPolicy(millis, lease, waitTime, takeover, releaseOn, maxStoredResponse);
    }

    public IdempotencyPolicy withWaitTime(long millis) {
        return new IdempotencyPolicy(retention, lease, millis, takeover, releaseOn, maxStoredResponse);
    }

    public IdempotencyPolicy withTakeover(boolean allowed) {
        return new IdempotencyPolicy(retention, lease, waitTime, allowed, releaseOn, maxStoredResponse);
    }

    /** Of an answer by the guarded work. An Oncegate behind it is recognized by its problem. */
    public Ending endingOf(Answer answer) {
        boolean ownProblem =
                answer.status() == 503 && new String(answer.body(), ISO_8859_1).contains("\"urn:oncegate:");
        return endingOf(answer.status(), answer.header("Retry-After") != null, ownProblem);
    }

    /**
     * Of an answer whose body is not at hand.
     *
     * @param ownProblem Oncegate's own 503 says only that this attempt went no further; an earlier one, or the part of
     *     the work before it, may have had its effect
     */
    public Ending endingOf(int status, boolean retryAfter, boolean ownProblem) {
        if (status == 503 && ownProblem) {
            return Ending.UNKNOWN;
        }
        if (releaseOn.contains(status) || (status == 503 && retryAfter)) {
            return Ending.RELEASE;
        }
        return (status >= 502 && status <= 504) || (status == 409 && retryAfter) ? Ending.UNKNOWN : Ending.STORE;
    }
}
