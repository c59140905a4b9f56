package io.oncegate.rules.claim;

import io.oncegate.json.JsonValue;
import io.oncegate.rules.Bits;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The work for one key: its latest attempt, and its completion once there is one. */
public record Claim(
        String tenant,
        String key,
        @Nullable Bits fingerprint,
        long retention,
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

        Attempt voided(long now) {
            return new Attempt(number, null, startedAt, lease, Math.min(leaseEndsAt, now));
        }
    }

    public record Completion(JsonValue result, long completedAt) {}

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
        return new Claim(tenant, key, fingerprint, retention, next, completion);
    }

    Claim completed(JsonValue result, long now) {
        return new Claim(tenant, key, fingerprint, retention, attempt, new Completion(result, now));
    }
}
