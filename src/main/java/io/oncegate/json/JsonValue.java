package io.oncegate.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** One valid JSON value, as its sender wrote it. Values are equal if they differ only in key order and spacing. */
public final class JsonValue {
    public static final JsonValue NULL = new JsonValue("null".getBytes(UTF_8));

    private final byte[] utf8;

    /** Takes over bytes that are known to be valid. */
    public JsonValue(byte[] utf8) {
        this.utf8 = utf8;
    }

    public static JsonValue ofText(String text) {
        return new JsonWriter().value(text).finish();
    }

    /** Not a copy, and not to be changed. */
    public byte[] utf8() {
        return utf8;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof JsonValue that
                && (Arrays.equals(utf8, that.utf8) || canonical().equals(that.canonical()));
    }

    @Override
    public int hashCode() {
        return canonical().hashCode();
    }

    @Override
    public String toString() {
        return new String(utf8, UTF_8);
    }

    private String canonical() {
        try {
            return CanonicalJson.of(utf8);
        } catch (IOException invalid) {
            throw new UncheckedIOException(invalid);
        }
    }
}
