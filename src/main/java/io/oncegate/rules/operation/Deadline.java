package io.oncegate.rules.operation;

import java.time.Instant;

/** A deadline as its caller gave it: a timeout, or an instant. */
public record Deadline(boolean relative, long millis) {
    public static Deadline after(long timeoutMillis) {
        return new Deadline(true, timeoutMillis);
    }

    /** Rounds up, so that nothing times out early. */
    public static Deadline at(Instant instant) {
        return new Deadline(false, instant.plusNanos(999_999).toEpochMilli());
    }

    long from(long now) {
        return relative ? now + millis : millis;
    }
}
