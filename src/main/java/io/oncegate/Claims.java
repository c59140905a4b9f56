package io.oncegate;

import io.smallrye.mutiny.Uni;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Starts the work for a key at most once, where {@link Idempotent} does not fit, and settles the claims whose outcome is
 * unknown, also those that the annotation made.
 *
 * <pre>{@code
 * Claim claim = claims.begin(NewClaim.of("refund:" + order.id()));
 * if (claim.state() == Claim.State.STARTED) {
 *     claim = claims.complete(claim, bank.refund(order));
 * }
 * Refund refund = claim.result().as(Refund.class);
 * }</pre>
 *
 * <p>Inject it. Each call blocks until the store has acknowledged it, and has a twin for reactive code. Bad input and a
 * store that is down are a {@link RefusedException}.
 */
public interface Claims {
    /**
     * Returns a started claim, and the work is yours to do, or a completed one with its result.
     *
     * @throws RefusedException {@link Refusal#IN_PROGRESS}, {@link Refusal#OUTCOME_UNKNOWN} or
     *     {@link Refusal#KEY_REUSED}
     */
    default Claim begin(NewClaim claim) {
        return beginAsync(claim).await().indefinitely();
    }

    /** {@link #begin(NewClaim)}, once it is subscribed to. */
    Uni<Claim> beginAsync(NewClaim claim);

    /**
     * Stores the result, also after the lease has ended. A repeat leaves the first result.
     *
     * @throws RefusedException {@link Refusal#NOT_HOLDER} if the claim was resolved or taken over
     */
    default Claim complete(Claim started, @Nullable Object result) {
        return completeAsync(started, result).await().indefinitely();
    }

    /** {@link #complete(Claim, Object)}, once it is subscribed to. */
    Uni<Claim> completeAsync(Claim started, @Nullable Object result);

    /** Extends the lease to this long from now. Work that outlasts its lease is unknown meanwhile. */
    default Claim renew(Claim started, Duration lease) {
        return renewAsync(started, lease).await().indefinitely();
    }

    /** {@link #renew(Claim, Duration)}, once it is subscribed to. */
    Uni<Claim> renewAsync(Claim started, Duration lease);

    /** Says that this attempt did no work. */
    default void release(Claim started) {
        releaseAsync(started).await().indefinitely();
    }

    /** {@link #release(Claim)}, once it is subscribed to. */
    Uni<Void> releaseAsync(Claim started);

    /** Empty if there is none, or its retention is over. */
    default Optional<Claim> get(String key) {
        return getAsync(key).await().indefinitely();
    }

    /** {@link #get(String)}, once it is subscribed to. */
    Uni<Optional<Claim>> getAsync(String key);

    /** The claims that have been unknown for longest, at most 1,000. */
    default List<Claim> unknown(int limit) {
        return unknownAsync(limit).await().indefinitely();
    }

    /** {@link #unknown(int)}, once it is subscribed to. */
    Uni<List<Claim>> unknownAsync(int limit);

    /**
     * Says what became of an unknown claim. If the work was not done, the key is free. If it was, the claim is
     * completed with the result, and a repeat of an {@link Idempotent} call gets {@link Refusal#ALREADY_DONE}.
     *
     * @throws RefusedException {@link Refusal#WRONG_STATE} if it is not unknown
     */
    default void resolve(String key, boolean done, @Nullable Object result) {
        resolveAsync(key, done, result).await().indefinitely();
    }

    /** {@link #resolve(String, boolean, Object)}, once it is subscribed to. */
    Uni<Void> resolveAsync(String key, boolean done, @Nullable Object result);

    /** Forgets a completed claim, so that its key can be used again. */
    default void forget(String key) {
        forgetAsync(key).await().indefinitely();
    }

    /** {@link #forget(String)}, once it is subscribed to. */
    Uni<Void> forgetAsync(String key);
}
