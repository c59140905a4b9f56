package io.oncegate.http;

import io.oncegate.rules.Bits;
import io.oncegate.rules.claim.Claim;
import org.jspecify.annotations.Nullable;

/**
 * A request that is to run once.
 *
 * @param key its claim's key: a digest, since what it is made of may be a credential
 * @param earner who may be shown the answer
 * @param lapses it is a submit lock, and so never unknown
 */
public record Once(String tenant, String key, Bits fingerprint, Bits earner, Claim.Origin origin, boolean lapses) {
    /** A request with an {@code Idempotency-Key}. The path is shown to operators, so it has no query. */
    public static Once keyed(
            String tenant, Caller caller, String idempotencyKey, String method, String path, Bits fingerprint) {
        return keyed(tenant, caller, "", idempotencyKey, new Claim.Origin(method, path, idempotencyKey), fingerprint);
    }

    /** A key in the caller's key space; {@code scope} sets different uses of one key apart. */
    public static Once keyed(
            String tenant, Caller caller, String scope, String key, Claim.Origin origin, Bits fingerprint) {
        return of(tenant, caller, Bits.digest("keyed", caller.keySpace(), scope, key), origin, fingerprint, false);
    }

    /** A key that all callers share. The answer is still only for the one who earned it. */
    public static Once shared(
            String tenant, Caller caller, String scope, String key, Claim.Origin origin, Bits fingerprint) {
        return of(tenant, caller, Bits.digest("shared", scope, key), origin, fingerprint, false);
    }

    /**
     * The same request from the same caller, with or without a key; null if there is no caller. Its policy's retention
     * is how long it is held after the answer.
     */
    public static @Nullable Once submit(
            String tenant,
            Caller caller,
            @Nullable String idempotencyKey,
            String method,
            String path,
            Bits fingerprint) {
        String who = caller.knownOrAllCredentials();
        if (who == null) {
            return null;
        }
        Bits name = Bits.digest("submit", who, fingerprint.toString(), idempotencyKey == null ? "" : idempotencyKey);
        return of(tenant, caller, name, new Claim.Origin(method, path, idempotencyKey), fingerprint, true);
    }

    private static Once of(
            String tenant, Caller caller, Bits name, Claim.Origin origin, Bits fingerprint, boolean lapses) {
        String key = "req_" + name;
        // With the key in the digest, two records do not show that they have one caller.
        return new Once(tenant, key, fingerprint, Bits.digest(key, caller.proof()), origin, lapses);
    }
}
