package io.oncegate.rules.claim;

import io.oncegate.rules.Bits;
import io.oncegate.rules.Decision;
import io.oncegate.rules.Records;
import io.oncegate.rules.Rule;
import io.oncegate.rules.Verdict;
import io.vertx.core.Future;

/** A holder's calls on its claim. It knows what it wrote last, so each is one write. All answer OK or NOT_HOLDER. */
public final class Grant {
    private final Records<Claim> claims;
    private final Bits token;
    private volatile Decision<Claim> last;

    Grant(Records<Claim> claims, Decision<Claim> granted, Bits token) {
        this.claims = claims;
        this.last = granted;
        this.token = token;
    }

    public Future<Verdict> renew() {
        return apply(ClaimRules.renew(token, null));
    }

    public Future<Verdict> complete(byte[] answer) {
        return apply(ClaimRules.complete(token, null, answer));
    }

    public Future<Verdict> release() {
        return apply(ClaimRules.release(token));
    }

    /** Makes the claim unknown now; it can still be completed. */
    public Future<Verdict> giveUp() {
        return apply(ClaimRules.giveUp(token));
    }

    private Future<Verdict> apply(Rule<Claim> rule) {
        Decision<Claim> known = last;
        return claims.applyAssuming(known.key(), known.stored(), rule).map(decision -> {
            last = decision;
            return decision.verdict();
        });
    }
}
