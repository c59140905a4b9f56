package io.oncegate.rules.claim;

import io.oncegate.json.JsonValue;
import io.oncegate.rules.Bits;
import io.oncegate.rules.Rule;
import io.oncegate.rules.Rule.Step;
import io.oncegate.rules.Verdict;
import io.oncegate.rules.claim.Claim.Attempt;
import io.oncegate.rules.claim.Claim.State;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** At most once: a key's work starts again only after a release, a resolution or a takeover. */
final class ClaimRules {
    private ClaimRules() {}

    static Rule<Claim> begin(ClaimRequest request) {
        return (claim, now) -> {
            if (claim == null || claim.isForgottenAt(now)) {
                return start(request, 1, now);
            }
            if (!Objects.equals(claim.fingerprint(), request.fingerprint())) {
                return new Step<>(claim, Verdict.KEY_REUSED);
            }
            boolean sameToken = claim.isHeldBy(request.token().digest());
            return switch (claim.stateAt(now)) {
                case COMPLETED -> new Step<>(claim, Verdict.OK);
                case STARTED -> new Step<>(claim, sameToken ? Verdict.GRANTED : Verdict.IN_PROGRESS);
                // A takeover has to void the old token, so it cannot use it.
                case UNKNOWN ->
                    request.takeover() && !sameToken
                            ? start(request, claim.attempt().number() + 1, now)
                            : new Step<>(claim, Verdict.OUTCOME_UNKNOWN);
            };
        };
    }

    static Rule<Claim> complete(Bits token, JsonValue result) {
        return complete(token, result, null);
    }

    static Rule<Claim> complete(Bits token, @Nullable JsonValue result, byte @Nullable [] answer) {
        return heldBy(
                token, (claim, now) -> ok(claim.completion() == null ? claim.completed(result, answer, now) : claim));
    }

    /** Ends the lease, but leaves the token good for an answer that comes late. A claim that lapses stays for its retention. */
    static Rule<Claim> giveUp(Bits token) {
        return heldBy(token, (claim, now) -> {
            Attempt attempt = claim.attempt();
            return ok(
                    claim.completion() != null
                            ? claim
                            : claim.with(
                                    claim.lapses() ? attempt.renewed(claim.retention(), now) : attempt.endedBy(now)));
        });
    }

    /** With no lease given, the attempt's last one is used again. */
    static Rule<Claim> renew(Bits token, @Nullable Long lease) {
        return heldBy(token, (claim, now) -> {
            Attempt attempt = claim.attempt();
            return ok(
                    claim.completion() == null
                            ? claim.with(attempt.renewed(lease == null ? attempt.lease() : lease, now))
                            : claim);
        });
    }

    static Rule<Claim> release(Bits token) {
        return heldBy(token, (claim, now) -> {
            if (claim.completion() != null) {
                return new Step<>(claim, Verdict.NOT_HOLDER);
            }
            boolean earlierAttemptMayHaveRun = claim.attempt().number() > 1;
            return ok(earlierAttemptMayHaveRun ? claim.with(claim.attempt().voided(now)) : null);
        });
    }

    static Rule<Claim> read() {
        return present(Verdict.NOT_FOUND, (claim, now) -> ok(claim));
    }

    static Rule<Claim> resolve(boolean done, JsonValue result) {
        return inState(
                State.UNKNOWN,
                (claim, now) ->
                        ok(done ? claim.with(claim.attempt().voided(now)).completed(result, null, now) : null));
    }

    static Rule<Claim> forget() {
        return inState(State.COMPLETED, (claim, now) -> ok(null));
    }

    private static Step<Claim> start(ClaimRequest request, int number, long now) {
        Attempt attempt = new Attempt(number, request.token().digest(), now, request.lease(), now + request.lease());
        return new Step<>(
                new Claim(
                        request.tenant(),
                        request.key(),
                        request.fingerprint(),
                        request.retention(),
                        request.origin(),
                        request.lapses(),
                        attempt,
                        null),
                Verdict.GRANTED);
    }

    private static Step<Claim> ok(@Nullable Claim next) {
        return new Step<>(next, Verdict.OK);
    }

    private static Rule<Claim> heldBy(Bits token, OnClaim rule) {
        return present(
                Verdict.NOT_HOLDER,
                (claim, now) -> claim.isHeldBy(token) ? rule.apply(claim, now) : new Step<>(claim, Verdict.NOT_HOLDER));
    }

    private static Rule<Claim> inState(State state, OnClaim rule) {
        return present(
                Verdict.NOT_FOUND,
                (claim, now) ->
                        claim.stateAt(now) == state ? rule.apply(claim, now) : new Step<>(claim, Verdict.WRONG_STATE));
    }

    private static Rule<Claim> present(Verdict whenAbsent, OnClaim rule) {
        return (claim, now) ->
                claim == null || claim.isForgottenAt(now) ? new Step<>(null, whenAbsent) : rule.apply(claim, now);
    }

    private interface OnClaim {
        Step<Claim> apply(Claim claim, long now);
    }
}
