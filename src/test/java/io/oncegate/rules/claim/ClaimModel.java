package io.oncegate.rules.claim;

import java.time.Duration;
import java.util.Objects;

/** One key's claim as the contract tells it, with no store and no race. */
final class ClaimModel {
    static final long UNKNOWN_RETENTION = Duration.ofDays(30).toMillis();

    private long now;
    private int attempt;
    private String fingerprint;
    private String holder;
    private long leaseEndsAt;
    private long retention;
    private String result;
    private long goneAt;

    void setTime(long time) {
        now = time;
        if (now >= (result == null ? leaseEndsAt + Math.max(UNKNOWN_RETENTION, retention) : goneAt)) {
            free();
        }
    }

    String begin(String token, String print, long lease, long keepFor, boolean takeover) {
        if (attempt > 0 && !Objects.equals(print, fingerprint)) {
            return say("KEY_REUSED");
        }
        if (attempt == 0 || (isUnknown() && takeover && !token.equals(holder))) {
            attempt++;
            holder = token;
            fingerprint = print;
            leaseEndsAt = now + lease;
            retention = keepFor;
            return say("GRANTED");
        }
        if (result != null) {
            return say("OK");
        }
        return say(isUnknown() ? "OUTCOME_UNKNOWN" : token.equals(holder) ? "GRANTED" : "IN_PROGRESS");
    }

    String complete(String token, String value) {
        if (token.equals(holder) && result == null) {
            finish(value);
        }
        return say(token.equals(holder) ? "OK" : "NOT_HOLDER");
    }

    String renew(String token, long lease) {
        if (token.equals(holder) && result == null) {
            leaseEndsAt = now + lease;
        }
        return say(token.equals(holder) ? "OK" : "NOT_HOLDER");
    }

    String release(String token) {
        if (!token.equals(holder) || result != null) {
            return say("NOT_HOLDER");
        }
        holder = null;
        leaseEndsAt = Math.min(now, leaseEndsAt);
        if (attempt == 1) {
            free();
        }
        return say("OK");
    }

    String resolve(boolean done, String value) {
        if (!isUnknown()) {
            return say(attempt == 0 ? "NOT_FOUND" : "WRONG_STATE");
        }
        holder = null;
        if (done) {
            finish(value);
        } else {
            free();
        }
        return say("OK");
    }

    String forget() {
        if (result == null) {
            return say(attempt == 0 ? "NOT_FOUND" : "WRONG_STATE");
        }
        free();
        return say("OK");
    }

    boolean isUnknown() {
        return attempt > 0 && result == null && leaseEndsAt <= now;
    }

    private void finish(String value) {
        result = value;
        goneAt = now + retention;
    }

    private void free() {
        attempt = 0;
        holder = null;
        result = null;
    }

    private String say(String verdict) {
        return attempt == 0 ? verdict : verdict + " " + attempt + " " + (result == null ? leaseEndsAt : result);
    }
}
