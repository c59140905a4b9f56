package io.oncegate.json;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.util.ByteArrayBuilder;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Writes JSON into memory. A field whose value is null is left out. */
public final class JsonWriter {
    private final ByteArrayBuilder bytes = Json.scratch();
    private final JsonGenerator generator;

    public JsonWriter() {
        try {
            generator = Json.FACTORY.createGenerator(bytes);
        } catch (IOException impossible) {
            throw new UncheckedIOException(impossible);
        }
    }

    public JsonWriter startObject() {
        return write(generator::writeStartObject);
    }

    public JsonWriter endObject() {
        return write(generator::writeEndObject);
    }

    /** Starts a field; a value or an object has to follow. */
    public JsonWriter name(String name) {
        return write(() -> generator.writeFieldName(name));
    }

    public JsonWriter value(String text) {
        return write(() -> generator.writeString(text));
    }

    public JsonWriter value(JsonValue value) {
        return write(() -> {
            // The generator only has to learn that a value stands here; the bytes go past it, undecoded.
            generator.writeRawValue("");
            generator.flush();
            bytes.write(value.utf8());
        });
    }

    public JsonWriter field(String name, @Nullable String text) {
        return text == null ? this : name(name).value(text);
    }

    public JsonWriter field(String name, @Nullable JsonValue value) {
        return value == null ? this : name(name).value(value);
    }

    public JsonWriter field(String name, long number) {
        return write(() -> generator.writeNumberField(name, number));
    }

    public JsonWriter instant(String name, long epochMillis) {
        byte[] text = Rfc3339.format(epochMillis);
        return name(name).write(() -> generator.writeRawUTF8String(text, 0, text.length));
    }

    public <T> JsonWriter array(String name, Iterable<T> items, BiConsumer<JsonWriter, T> writeItem) {
        write(() -> generator.writeArrayFieldStart(name));
        items.forEach(item -> writeItem.accept(this, item));
        return write(generator::writeEndArray);
    }

    public JsonValue finish() {
        write(generator::close);
        return new JsonValue(bytes.getClearAndRelease());
    }

    private JsonWriter write(Writing writing) {
        try {
            writing.run();
            return this;
        } catch (IOException misuse) {
            throw new UncheckedIOException(misuse);
        }
    }

    private interface Writing {
        void run() throws IOException;
    }
}
