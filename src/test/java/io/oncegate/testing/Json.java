package io.oncegate.testing;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.stream.StreamSupport;

/** JSON for tests, written with single quotes so that it reads well inside Java strings. */
public final class Json {
    private static final ObjectMapper MAPPER = new ObjectMapper(JsonFactory.builder()
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNumberLength(Integer.MAX_VALUE)
                    .build())
            .build());

    private Json() {}

    /** Turns the template's single quotes into double ones, then puts the values in for its {@code %s}. */
    @SuppressWarnings("AnnotateFormatMethod") // Templates are also built at run time.
    public static String json(String template, Object... values) {
        String text = template.replace('\'', '"');
        return values.length == 0 ? text : String.format(Locale.ROOT, text, values);
    }

    public static JsonNode tree(String template, Object... values) {
        return parse(json(template, values));
    }

    public static JsonNode parse(String text) {
        try {
            return MAPPER.readTree(text);
        } catch (JsonProcessingException e) {
            throw new AssertionError("Not JSON: " + text, e);
        }
    }

    public static List<JsonNode> items(JsonNode array) {
        if (!array.isArray()) {
            throw new AssertionError("Not an array: " + array);
        }
        return StreamSupport.stream(array.spliterator(), false).toList();
    }

    /** The text at a JSON pointer, such as {@code /operation/id}, in each item. */
    public static List<String> each(List<JsonNode> items, String pointer) {
        return items.stream().map(item -> item.requiredAt(pointer).asText()).toList();
    }

    public static Instant instant(JsonNode node, String pointer) {
        return Instant.parse(node.requiredAt(pointer).asText());
    }
}
