package io.oncegate.rules.operation;

import io.oncegate.json.JsonValue;
import org.jspecify.annotations.Nullable;

/** Someone's word on how an operation ended. */
public record Report(Outcome.Kind kind, JsonValue value) {
    public static Report of(Outcome.Kind kind, @Nullable JsonValue value) {
        return new Report(kind, value == null ? JsonValue.NULL : value);
    }
}
