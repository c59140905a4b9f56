package io.oncegate.http;

import io.oncegate.rules.Limits;
import io.vertx.core.MultiMap;
import io.vertx.core.http.HttpHeaders;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the {@code Idempotency-Key} header, as a structured-field string or bare. */
public final class IdempotencyKey {
    public static final String HEADER = "Idempotency-Key";

    private static final CharSequence HASHED = HttpHeaders.createOptimized(HEADER);
    private static final Pattern ESCAPE = Pattern.compile("\\\\([\"\\\\])");

    private IdempotencyKey() {}

    public static @Nullable String of(MultiMap headers) {
        List<String> values = headers.getAll(HASHED);
        if (values.size() > 1) {
            throw Limits.invalid(HEADER, "is repeated: send it once");
        }
        return values.isEmpty() ? null : Limits.key(HEADER, unquoted(WireText.utf8(HEADER, values.get(0))));
    }

    private static String unquoted(String value) {
        return value.length() >= 2 && value.startsWith("\"") && value.endsWith("\"")
                ? ESCAPE.matcher(value.substring(1, value.length() - 1)).replaceAll("$1")
                : value;
    }
}
