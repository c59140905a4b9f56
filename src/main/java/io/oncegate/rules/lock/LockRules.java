package io.oncegate.rules.lock;

import io.oncegate.rules.Bits;
import io.oncegate.rules.Rule;
import io.oncegate.rules.Rule.Step;
import io.oncegate.rules.Verdict;
import java.util.function.LongUnaryOperator;

final class LockRules {
    private LockRules() {}

    static Rule<Lock> acquire(Bits token, long expire) {
        return (lock, now) -> lock == null
                ? new Step<>(new Lock(token, now + expire), Verdict.GRANTED)
                : new Step<>(lock, lock.holder().equals(token) ? Verdict.GRANTED : Verdict.LOCKED);
    }

    static Rule<Lock> release(Bits token) {
        return (lock, now) -> lock == null || lock.holder().equals(token)
                ? new Step<>(null, Verdict.OK)
                : new Step<>(lock, Verdict.NOT_HOLDER);
    }

    /** Moves the expiry. A lock that lapsed under running work is taken again, unless another has taken it. */
    static Rule<Lock> holdUntil(Bits token, LongUnaryOperator expiryFromNow) {
        return (lock, now) -> {
            if (lock != null && !lock.holder().equals(token)) {
                return new Step<>(lock, Verdict.NOT_HOLDER);
            }
            long expiresAt = expiryFromNow.applyAsLong(now);
            return new Step<>(expiresAt <= now ? null : new Lock(token, expiresAt), Verdict.OK);
        };
    }
}
