package io.oncegate.rules.claim;

import io.oncegate.json.JsonValue;
import io.oncegate.rules.Bits;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The work for one key: its latest attempt, and its completion once there is one.
 *
 * @param origin null for a claim that was asked for by its key
 * @param lapses the claim is gone when its lease ends, instead of unknown
 */
public record Claim(
        String tenant,
        String key,
        @Nullable Bits fingerprint,
        long retention,
        @Nullable Origin origin,
        boolean lapses,
        Attempt attempt,
        @Nullable Completion completion) {
    static final long MIN_UNKNOWN_RETENTION = Duration.ofDays(30).toMillis();

    public enum State {
        STARTED,
        COMPLETED,
        UNKNOWN
    }

    /** The holder is the token's digest, or null once the token is void. */
    public record Attempt(int number, @Nullable Bits holder, long startedAt, long lease, long leaseEndsAt) {
        Attempt renewed(long duration, long now) {
            return new Attempt(number, holder, startedAt, duration, now + duration);
        }

        Attempt endedBy(long time) {
            return new Attempt(number, holder, startedAt, lease, Math.min(leaseEndsAt, time));
        }

        Attempt voided(long now) {
            return new Attempt(number, null, startedAt, lease, Math.min(leaseEndsAt, now));
        }
    }

    /** The guarded call that made a claim, as an operator is shown it. */
    public record Origin(
            String method, @Nullable String path, @Nullable String idempotencyKey) {}

    /**
     * How the work ended.
     *
     * @param result shown to whoever reads the claim
     * @param answer kept for the door that stored it, and shown to no reader
     */
    @SuppressWarnings("ArrayRecordComponent") // never changed or compared
    public record Completion(@Nullable JsonValue result, byte @Nullable [] answer, long completedAt) {}

    public State stateAt(long now) {
        if (completion != null) {
            return State.COMPLETED;
        }
        return attempt.leaseEndsAt() <= now ? State.UNKNOWN : State.STARTED;
    }

    /** An unknown claim has a place and no expiry, so the rules themselves end it. */
    boolean isForgottenAt(long now) {
        return completion == null && attempt.leaseEndsAt() + Math.max(MIN_UNKNOWN_RETENTION, retention) <= now;
    }

    boolean isHeldBy(Bits token) {
        return token.equals(attempt.holder());
    }

    Claim with(Attempt next) {
        return new Claim(tenant, key, fingerprint, retention, origin, lapses, next, completion);
    }

    Claim completed(@Nullable JsonValue result, byte @Nullable [] answer, long now) {
        return new Claim(
                tenant, key, fingerprint, retention, origin, lapses, attempt, new Completion(result, answer, now));
    }
}
