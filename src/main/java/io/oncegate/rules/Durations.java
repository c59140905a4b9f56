package io.oncegate.rules;

import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Duration;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads durations as people write them, in requests and in settings. */
public final class Durations {
    public static final String EXAMPLES = "such as \"500ms\", \"30s\", \"5m\", \"2h\", \"7d\" or \"PT30S\"";

    private static final Pattern SHORT = Pattern.compile("(-?\\d{1,18}(?:\\.\\d{1,9})?) ?(ms|s|m|h|d)?");
    private static final Pattern WEEKS = Pattern.compile("p(\\d{1,9})w");
    private static final BigDecimal MOST = BigDecimal.valueOf(Long.MAX_VALUE);

    /** Programs send the same duration again and again, and reading one is a measurable part of a call. */
    private static volatile Parsed latest = new Parsed("0s", Duration.ZERO);

    private record Parsed(String text, Duration duration) {}

    private Durations() {}

    public static Duration parse(String field, String text) {
        Parsed known = latest;
        if (!known.text().equals(text)) {
            known = new Parsed(text, read(field, text));
            latest = known;
        }
        return known.duration();
    }

    private static Duration read(String field, String text) {
        String plain = text.strip().toLowerCase(Locale.ROOT);
        Matcher amount = SHORT.matcher(plain);
        if (!amount.matches()) {
            return iso(field, plain);
        }
        if (amount.group(2) == null) {
            throw Limits.invalid(field, "is a bare number, which is ambiguous: give a unit, " + EXAMPLES);
        }
        BigDecimal nanos = new BigDecimal(amount.group(1)).multiply(BigDecimal.valueOf(nanosIn(amount.group(2))));
        // Clamped, so that what is far too long is still too long.
        return Duration.ofNanos(nanos.min(MOST).max(MOST.negate()).longValue());
    }

    private static Duration iso(String field, String text) {
        Matcher weeks = WEEKS.matcher(text);
        try {
            return weeks.matches() ? Duration.ofDays(7 * Long.parseLong(weeks.group(1))) : Duration.parse(text);
        } catch (DateTimeException notADuration) {
            throw Limits.invalid(field, "must be a duration, " + EXAMPLES);
        }
    }

    private static long nanosIn(String unit) {
        return switch (unit) {
            case "ms" -> 1_000_000L;
            case "s" -> 1_000_000_000L;
            case "m" -> 60_000_000_000L;
            case "h" -> 3_600_000_000_000L;
            default -> 86_400_000_000_000L;
        };
    }
}
