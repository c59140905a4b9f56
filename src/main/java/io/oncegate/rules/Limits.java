package io.oncegate.rules;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.oncegate.Refusal;
import io.oncegate.RefusedException;
import io.oncegate.json.JsonValue;
import java.time.Duration;
import java.util.regex.Pattern;

/** What every door checks of its input. Each check returns the value, or refuses it under the given field's name. */
public final class Limits {
    public static final int MAX_VALUE_BYTES = 256 << 10;
    public static final int MAX_NESTING = 200;
    public static final int MAX_COUNT = 1_000;

    private static final int MAX_KEY_LENGTH = 255;
    private static final int MIN_TOKEN_LENGTH = 16;
    private static final Duration MIN_DURATION = Duration.ofMillis(1);
    private static final Duration MAX_DURATION = Duration.ofDays(400);
    private static final Duration MAX_WAIT = Duration.ofSeconds(60);
    private static final Pattern NAME = Pattern.compile("[a-z0-9_-]{1,64}");

    private Limits() {}

    public static RefusedException invalid(String field, String fault) {
        return new RefusedException(Refusal.INVALID_REQUEST, "'" + field + "' " + fault);
    }

    @SuppressWarnings("LoopOverCharArray") // an executable does not inline charAt
    public static String key(String field, String key) {
        int length = key.codePointCount(0, key.length());
        if (length < 1 || length > MAX_KEY_LENGTH) {
            throw invalid(field, "must have 1 to " + MAX_KEY_LENGTH + " characters, not " + length);
        }
        if (key.equals(".") || key.equals("..")) {
            throw invalid(field, "must not be . or .., which cannot stand in a path");
        }
        boolean paired = false;
        for (char next : key.toCharArray()) {
            paired |= Character.isSurrogate(next);
            if (Character.isISOControl(next)) {
                throw invalid(field, "must not contain control characters");
            }
        }
        return paired ? wellFormed(field, key) : key;
    }

    /** Half a surrogate pair has no UTF-8 form, so two different texts would be stored as one. */
    public static String wellFormed(String field, String text) {
        if (!new String(text.getBytes(UTF_8), UTF_8).equals(text)) {
            throw invalid(field, "holds half a surrogate pair: send whole characters");
        }
        return text;
    }

    /** The name of a queue or tenant. */
    public static String name(String field, String name) {
        if (!NAME.matcher(name).matches()) {
            throw invalid(field, "must be 1 to 64 of the characters a-z, 0-9, _ and -");
        }
        return name;
    }

    public static String ownToken(String field, String token) {
        if (token.codePointCount(0, token.length()) < MIN_TOKEN_LENGTH) {
            throw invalid(field, "must have at least " + MIN_TOKEN_LENGTH + " random characters, or be left out");
        }
        return token;
    }

    public static JsonValue value(String field, JsonValue value) {
        if (value.utf8().length > MAX_VALUE_BYTES) {
            throw new RefusedException(
                    Refusal.TOO_LARGE, "'" + field + "' is over 256 KiB: keep it elsewhere and send a reference");
        }
        return value;
    }

    /** Returns milliseconds, rounded up so that nothing happens early. */
    public static long duration(String field, Duration duration) {
        if (duration.compareTo(MIN_DURATION) < 0 || duration.compareTo(MAX_DURATION) > 0) {
            throw invalid(field, "must be between 1ms and 400d");
        }
        return duration.plusNanos(999_999).toMillis();
    }

    /** Returns milliseconds. */
    public static long waitTime(String field, Duration duration) {
        if (duration.isNegative() || duration.compareTo(MAX_WAIT) > 0) {
            throw invalid(field, "must be between 0s and 60s");
        }
        return duration.toMillis();
    }
}
