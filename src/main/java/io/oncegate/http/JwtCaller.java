package io.oncegate.http;

import io.vertx.core.Future;
import io.vertx.core.MultiMap;
import io.vertx.core.http.HttpHeaders;
import java.util.List;
import org.jose4j.jwa.AlgorithmConstraints;
import org.jose4j.jwk.JsonWebKey;
import org.jose4j.jwk.VerificationJwkSelector;
import org.jose4j.jws.JsonWebSignature;
import org.jose4j.jwt.JwtClaims;
import org.jose4j.jwt.MalformedClaimException;
import org.jose4j.jwt.NumericDate;
import org.jose4j.jwt.consumer.InvalidJwtException;
import org.jose4j.lang.JoseException;
import org.jspecify.annotations.Nullable;

/** The caller is a claim of the bearer token, and its issuer. A token that does not verify names nobody. */
public final class JwtCaller implements CallerSource {
    private static final String BEARER = "Bearer ";
    private static final long CLOCK_SKEW_MS = 60_000;

    /** A published key is public, so no algorithm with a shared secret may use it. */
    private static final String[] ALGORITHMS = {
        "RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA"
    };

    private final String claim;
    private final SigningKeys keys;
    private final AlgorithmConstraints algorithms =
            new AlgorithmConstraints(AlgorithmConstraints.ConstraintType.PERMIT, ALGORITHMS);

    public JwtCaller(String claim, SigningKeys keys) {
        this.claim = claim;
        this.keys = keys;
    }

    @Override
    public Future<@Nullable Found> find(MultiMap headers) {
        List<String> values = headers.getAll(HttpHeaders.AUTHORIZATION);
        if (values.size() != 1 || !values.get(0).regionMatches(true, 0, BEARER, 0, BEARER.length())) {
            return Future.succeededFuture();
        }
        JsonWebSignature token = new JsonWebSignature();
        token.setAlgorithmConstraints(algorithms);
        try {
            token.setCompactSerialization(
                    values.get(0).substring(BEARER.length()).strip());
            return keys.including(token.getKeyIdHeaderValue()).map(published -> verified(token, published));
        } catch (JoseException | RuntimeException notAJwt) {
            return Future.succeededFuture();
        }
    }

    private @Nullable Found verified(JsonWebSignature token, List<JsonWebKey> published) {
        try {
            for (JsonWebKey key : new VerificationJwkSelector().selectList(token, published)) {
                token.setKey(key.getKey());
                if (token.verifySignature()) {
                    return named(JwtClaims.parse(token.getPayload()));
                }
            }
            return null;
        } catch (JoseException | InvalidJwtException | MalformedClaimException | RuntimeException invalid) {
            // Its message would quote the token.
            return null;
        }
    }

    private @Nullable Found named(JwtClaims claims) throws MalformedClaimException {
        Object name = claims.getClaimValue(claim);
        if (!(name instanceof String || name instanceof Number)
                || name.toString().isEmpty()) {
            return null;
        }
        long now = System.currentTimeMillis();
        NumericDate from = claims.getNotBefore();
        NumericDate until = claims.getExpirationTime();
        boolean current = (from == null || from.getValueInMillis() <= now + CLOCK_SKEW_MS)
                && (until == null || until.getValueInMillis() > now - CLOCK_SKEW_MS);
        return new Found("jwt:" + claims.getIssuer() + "\n" + name, current);
    }
}
