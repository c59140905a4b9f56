package io.oncegate;

import io.smallrye.mutiny.Uni;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/**
 * Locks on keys of your choice, which lapse by themselves.
 *
 * <pre>{@code
 * if (locks.tryAcquire("sms:" + phone, Duration.ofMinutes(1)).isPresent()) {
 *     sendCode(phone);
 * }
 * }</pre>
 *
 * <p>Inject it. Each call blocks until the store has acknowledged it, and has a twin for reactive code. Bad input and a
 * store that is down are a {@link RefusedException}.
 */
public interface Locks {
    /** A lock that you hold until it expires; it is not renewed. */
    record Lock(String key, String token, Instant expiresAt) {}

    /** Takes the lock; empty if it is held. */
    default Optional<Lock> tryAcquire(String key, Duration expire) {
        return tryAcquireAsync(key, expire).await().indefinitely();
    }

    /** {@link #tryAcquire(String, Duration)}, once it is subscribed to. */
    Uni<Optional<Lock>> tryAcquireAsync(String key, Duration expire);

    /** Frees the lock before its time. False if it has lapsed and another holds it, who then keeps it. */
    default boolean release(Lock lock) {
        return releaseAsync(lock).await().indefinitely();
    }

    /** {@link #release(Lock)}, once it is subscribed to. */
    Uni<Boolean> releaseAsync(Lock lock);
}
