package io.oncegate;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** What {@link Claims#begin} is asked for. Start from {@link #of}. */
public record NewClaim(
        String key,
        @Nullable String fingerprint,
        Duration lease,
        Duration retention,
        Duration waitTime,
        boolean takeover) {

    /** With a lease of 30 seconds and a retention of a day. */
    public static NewClaim of(String key) {
        return new NewClaim(key, null, Duration.ofSeconds(30), Duration.ofDays(1), Duration.ZERO, false);
    }

    /** Any text that describes the request. The same key with another is refused as {@link Refusal#KEY_REUSED}. */
    public NewClaim withFingerprint(String text) {
        return new NewClaim(key, text, lease, retention, waitTime, takeover);
    }

    /** How long the work may stay silent before its outcome is unknown. */
    public NewClaim withLease(Duration duration) {
        return new NewClaim(key, fingerprint, duration, retention, waitTime, takeover);
    }

    /** How long the result is kept. */
    public NewClaim withRetention(Duration duration) {
        return new NewClaim(key, fingerprint, lease, duration, waitTime, takeover);
    }

    /** Waits up to a minute for an attempt that is running, instead of being refused at once. */
    public NewClaim withWait(Duration duration) {
        return new NewClaim(key, fingerprint, lease, retention, duration, takeover);
    }

    /** Starts the work again if its outcome is unknown, which makes it at least once. */
    public NewClaim withTakeover() {
        return new NewClaim(key, fingerprint, lease, retention, waitTime, true);
    }
}
