package io.oncegate.http;

import io.oncegate.Refusal;
import io.oncegate.RefusedException;
import io.oncegate.rules.Decision;
import io.oncegate.rules.Verdict;
import io.oncegate.rules.claim.Claim;
import java.util.Locale;
import java.util.Map;

/** What every door says when a claim's rule says no. */
public final class ClaimRefusals {
    private ClaimRefusals() {}

    public static void requireOk(Decision<Claim> decision) {
        if (decision.verdict() != Verdict.OK) {
            throw of(decision);
        }
    }

    public static RefusedException of(Decision<Claim> decision) {
        return switch (decision.verdict()) {
            case KEY_REUSED ->
                new RefusedException(
                        Refusal.KEY_REUSED,
                        "This key was first used with another fingerprint. Use a new key for a new request.");
            case IN_PROGRESS ->
                new RefusedException(
                        Refusal.IN_PROGRESS, "The first attempt for this key is still running. Ask again shortly.");
            case OUTCOME_UNKNOWN ->
                new RefusedException(
                        Refusal.OUTCOME_UNKNOWN,
                        "An earlier attempt went silent and may have done the work. Find out whether it did, then"
                                + " resolve the claim.",
                        Map.of("claim", decision.present().key()));
            case NOT_HOLDER ->
                new RefusedException(
                        Refusal.NOT_HOLDER,
                        "This token does not hold the claim, which may have been completed, released, resolved or"
                                + " taken over. Read the claim to see.");
            case WRONG_STATE ->
                new RefusedException(
                        Refusal.WRONG_STATE,
                        "The claim is "
                                + decision.present()
                                        .stateAt(decision.now())
                                        .name()
                                        .toLowerCase(Locale.ROOT)
                                + ". Only an unknown claim can be resolved, and only a completed one deleted.");
            case NOT_FOUND ->
                new RefusedException(Refusal.NOT_FOUND, "There is no claim with this key, or its retention is over.");
            default -> throw new IllegalArgumentException("No refusal of a claim: " + decision.verdict());
        };
    }
}
