package io.oncegate.intercept.beans;

import static io.oncegate.http.Views.TENANT;

import io.oncegate.Claim;
import io.oncegate.Claims;
import io.oncegate.NewClaim;
import io.oncegate.http.ClaimRefusals;
import io.oncegate.http.Views;
import io.oncegate.rules.Bits;
import io.oncegate.rules.Decision;
import io.oncegate.rules.Errands;
import io.oncegate.rules.Limits;
import io.oncegate.rules.Token;
import io.oncegate.rules.Verdict;
import io.oncegate.rules.claim.ClaimRequest;
import io.oncegate.rules.claim.ClaimService;
import io.oncegate.store.Position;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

@Singleton
class StoredClaims implements Claims {
    private final ClaimService claims;
    private final Errands errands;
    private final Views views;

    StoredClaims(ClaimService claims, Errands errands, Views views) {
        this.claims = claims;
        this.errands = errands;
        this.views = views;
    }

    @Override
    public Uni<Claim> beginAsync(NewClaim claim) {
        return Calls.waiting(claim.waitTime(), wait -> {
            Token token = Token.generate();
            String fingerprint = claim.fingerprint();
            ClaimRequest request = new ClaimRequest(
                    TENANT,
                    Limits.key("key", claim.key()),
                    fingerprint == null ? null : Bits.digest(Limits.wellFormed("fingerprint", fingerprint)),
                    token,
                    Limits.duration("lease", claim.lease()),
                    Limits.duration("retention", claim.retention()),
                    claim.takeover());
            return claims.begin(request, wait).map(decision -> {
                if (decision.verdict() != Verdict.GRANTED) {
                    return shown(decision, null);
                }
                if (wait.isAbandoned()) {
                    // Nobody will ever learn the token, so nobody does the work.
                    errands.untilStored(() -> claims.release(TENANT, claim.key(), token));
                }
                return views.claim(decision, token.text());
            });
        });
    }

    @Override
    public Uni<Claim> completeAsync(Claim started, @Nullable Object result) {
        return Calls.uni(() -> claims.complete(TENANT, started.key(), token(started), views.json("result", result))
                .map(decision -> shown(decision, started.token())));
    }

    @Override
    public Uni<Claim> renewAsync(Claim started, Duration lease) {
        return Calls.uni(() -> claims.renew(TENANT, started.key(), token(started), Limits.duration("lease", lease))
                .map(decision -> shown(decision, started.token())));
    }

    @Override
    public Uni<Void> releaseAsync(Claim started) {
        return done(Calls.uni(() -> claims.release(TENANT, started.key(), token(started))));
    }

    @Override
    public Uni<Optional<Claim>> getAsync(String key) {
        return Calls.uni(() -> claims.get(TENANT, Limits.key("key", key))
                .map(decision -> decision.verdict() == Verdict.OK
                        ? Optional.of(views.claim(decision, null))
                        : Optional.empty()));
    }

    @Override
    public Uni<List<Claim>> unknownAsync(int limit) {
        return Calls.uni(() -> claims.listUnknown(TENANT, Position.START, Calls.limit(limit))
                .map(page -> page.items().stream()
                        .map(claim -> views.claim(claim, null))
                        .toList()));
    }

    @Override
    public Uni<Void> resolveAsync(String key, boolean done, @Nullable Object result) {
        return done(Calls.uni(() -> {
            if (!done && result != null) {
                throw Limits.invalid("result", "must be null: work that was not done has no result");
            }
            return claims.resolve(TENANT, Limits.key("key", key), done, views.json("result", result));
        }));
    }

    @Override
    public Uni<Void> forgetAsync(String key) {
        return done(Calls.uni(() -> claims.forget(TENANT, Limits.key("key", key))));
    }

    private Claim shown(Decision<io.oncegate.rules.claim.Claim> decision, @Nullable String token) {
        ClaimRefusals.requireOk(decision);
        return views.claim(decision, token);
    }

    private static Uni<Void> done(Uni<Decision<io.oncegate.rules.claim.Claim>> call) {
        return call.invoke(ClaimRefusals::requireOk).replaceWithVoid();
    }

    private static Token token(Claim started) {
        String token = started.token();
        if (token == null) {
            throw Limits.invalid("claim", "has no token: pass the started claim that begin returned");
        }
        return Token.of(token);
    }
}
