package io.oncegate.api;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.oncegate.RefusedException;
import io.oncegate.json.JsonValue;
import io.oncegate.rules.Limits;
import java.io.IOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Where one valid value stands in a body. No tree is ever built of it.
 *
 * @param kind its first token
 * @param scalar its text, unless it is an object or an array
 */
@SuppressWarnings("ArrayRecordComponent") // never changed or compared
record JsonSlice(
        byte[] body,
        int start,
        int end,
        JsonToken kind,
        @Nullable String scalar) {
    /** Passes over the value at which the parser stands. The parser began at {@code offset} in the body. */
    static JsonSlice read(JsonParser parser, byte[] body, int offset, String field) throws IOException {
        JsonToken kind = parser.currentToken();
        int start = offset + (int) parser.currentTokenLocation().getByteOffset();
        String scalar = kind.isStructStart() ? null : parser.getText();
        for (int depth = scalar == null ? 1 : 0; depth > 0; ) {
            JsonToken token = parser.nextToken();
            depth += token.isStructStart() ? 1 : token.isStructEnd() ? -1 : 0;
            if (depth > Limits.MAX_NESTING) {
                throw tooDeep(field);
            }
        }
        // The parser reads one character past a number that stands alone.
        int end = scalar != null && kind.isNumeric()
                ? start + scalar.length()
                : offset + (int) parser.currentLocation().getByteOffset();
        return new JsonSlice(body, start, end, kind, scalar);
    }

    static RefusedException tooDeep(String field) {
        return Limits.invalid(field, "is nested too deep: the limit is " + Limits.MAX_NESTING + " levels");
    }

    JsonValue value(String field) {
        return Limits.value(field, new JsonValue(Arrays.copyOfRange(body, start, end)));
    }
}
