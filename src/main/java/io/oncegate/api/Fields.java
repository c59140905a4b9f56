package io.oncegate.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import io.oncegate.Refusal;
import io.oncegate.RefusedException;
import io.oncegate.json.Json;
import io.oncegate.json.JsonValue;
import io.oncegate.json.Rfc3339;
import io.oncegate.rules.Durations;
import io.oncegate.rules.Limits;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The fields of one JSON object. Every fault is refused under the field's name, and null means absent. */
final class Fields {
    /** Leaves room for a list of objects around a value, so that one item's fault is not the whole batch's. */
    private static final int MAX_LIST_NESTING = 900;

    private static final int DEPTH_OF_LIST = 2;

    private static final Instant EARLIEST = Instant.parse("0000-01-01T00:00:00Z");
    private static final Instant LATEST = Instant.parse("9999-12-31T23:59:59.999Z");

    private final List<String> known;
    private final @Nullable JsonSlice[] values;
    private String @Nullable [] knownOfItems;
    private @Nullable List<Fields> items;
    private @Nullable RefusedException fault;

    private Fields(String... known) {
        this.known = Arrays.asList(known);
        this.values = new JsonSlice[known.length];
    }

    static Fields ofBody(byte[] body, String... known) {
        return new Fields(known).read(body);
    }

    /** Reads a body whose one field is a list of objects, in one pass. Each has to be {@link #checked} before use. */
    static List<Fields> ofItems(byte[] body, String list, String... known) {
        Fields whole = new Fields(list);
        whole.knownOfItems = known;
        return required(list, whole.read(body).items);
    }

    static <T> T required(String field, @Nullable T value) {
        if (value == null) {
            throw Limits.invalid(field, "is required");
        }
        return value;
    }

    static String text(String field, JsonSlice value) {
        if (value.kind() != JsonToken.VALUE_STRING) {
            throw Limits.invalid(field, "must be a string");
        }
        return Limits.wellFormed(field, requireNonNull(value.scalar()));
    }

    /** An item's fault is its own, and not the whole batch's. */
    Fields checked() {
        if (fault != null) {
            throw fault;
        }
        return this;
    }

    @Nullable
    String text(String field) {
        JsonSlice value = get(field);
        return value == null ? null : text(field, value);
    }

    @Nullable
    JsonValue json(String field) {
        JsonSlice value = get(field);
        return value == null ? null : value.value(field);
    }

    @Nullable
    Boolean flag(String field) {
        JsonSlice value = get(field);
        if (value != null && !value.kind().isBoolean()) {
            throw Limits.invalid(field, "must be true or false");
        }
        return value == null ? null : value.kind() == JsonToken.VALUE_TRUE;
    }

    boolean isTrue(String field) {
        return Boolean.TRUE.equals(flag(field));
    }

    int count(String field, int fallback) {
        JsonSlice value = get(field);
        return value == null ? fallback : Query.count(field, value.kind().isNumeric() ? value.scalar() : null);
    }

    @Nullable
    Long duration(String field) {
        String text = durationText(field);
        return text == null ? null : Limits.duration(field, Durations.parse(field, text));
    }

    long duration(String field, long fallback) {
        Long given = duration(field);
        return given == null ? fallback : given;
    }

    long waitTime() {
        return Query.waitTime(durationText("wait"));
    }

    @Nullable
    Instant instant(String field) {
        String text = text(field);
        if (text == null) {
            return null;
        }
        try {
            Instant instant = Rfc3339.parse(text);
            if (!instant.isBefore(EARLIEST) && !instant.isAfter(LATEST)) {
                return instant;
            }
        } catch (DateTimeException malformed) {
            // Refused below.
        }
        throw Limits.invalid(
                field, "must be an RFC 3339 instant with an offset, such as \"2030-01-31T09:30:00+08:00\"");
    }

    List<JsonSlice> list(String field) {
        JsonSlice list = required(field, get(field));
        requireArray(field, list.kind());
        List<JsonSlice> found = new ArrayList<>();
        try (JsonParser parser = Json.parser(list.body(), list.start(), list.end())) {
            parser.nextToken();
            while (parser.nextToken() != JsonToken.END_ARRAY) {
                requireRoom(field, found);
                found.add(JsonSlice.read(parser, list.body(), list.start(), field));
            }
        } catch (IOException readBefore) {
            throw new UncheckedIOException(readBefore);
        }
        return found;
    }

    /** Jackson does not look closely at text that it passes over. */
    private static boolean isUtf8(byte[] body) {
        CharsetDecoder decoder = UTF_8.newDecoder();
        ByteBuffer rest = ByteBuffer.wrap(body);
        CharBuffer scratch = CharBuffer.allocate(Math.min(body.length / 4 + 2, 4096));
        CoderResult result;
        do {
            result = decoder.decode(rest, scratch.clear(), true);
        } while (result.isOverflow());
        return !result.isError();
    }

    /** A number passes, to be refused as a duration with no unit. */
    private @Nullable String durationText(String field) {
        JsonSlice value = get(field);
        if (value != null && value.scalar() == null) {
            throw Limits.invalid(field, "must be a duration, " + Durations.EXAMPLES);
        }
        return value == null ? null : value.scalar();
    }

    private @Nullable JsonSlice get(String field) {
        JsonSlice value = values[known.indexOf(field)];
        return value == null || value.kind() == JsonToken.VALUE_NULL ? null : value;
    }

    private Fields read(byte[] body) {
        if (body.length == 0) {
            return this;
        }
        if (!isUtf8(body)) {
            throw new RefusedException(Refusal.INVALID_REQUEST, "The body is not UTF-8.");
        }
        int start = Json.start(body);
        String whole = "body";
        String field = whole;
        try (JsonParser parser = Json.parser(body, start, body.length)) {
            JsonToken first = parser.nextToken();
            if (first == null) {
                return this;
            }
            if (first != JsonToken.START_OBJECT) {
                throw Limits.invalid(whole, "must hold a JSON object");
            }
            try {
                while (parser.nextToken() == JsonToken.FIELD_NAME) {
                    readField(parser, body, start);
                }
            } catch (JsonProcessingException broken) {
                field = topField(parser, whole);
                throw broken;
            }
            if (parser.nextToken() != null) {
                throw Limits.invalid(whole, "goes on after its JSON object");
            }
            return this;
        } catch (JsonProcessingException broken) {
            JsonLocation at = broken.getLocation();
            String where = at == null ? "" : " at line " + at.getLineNr() + ", column " + at.getColumnNr();
            throw Limits.invalid(field, "is not valid JSON" + where + ": " + broken.getOriginalMessage());
        } catch (IOException impossible) {
            throw new UncheckedIOException(impossible);
        }
    }

    private void readField(JsonParser parser, byte[] body, int offset) throws IOException {
        String name = parser.currentName();
        int number = known.indexOf(name);
        if (number < 0) {
            throw Query.unknown("field", name, known);
        }
        if (values[number] != null || items != null) {
            throw Limits.invalid(name, "is given twice");
        }
        JsonToken kind = parser.nextToken();
        if (knownOfItems == null || kind == JsonToken.VALUE_NULL) {
            values[number] = JsonSlice.read(parser, body, offset, name);
            return;
        }
        requireArray(name, kind);
        items = new ArrayList<>();
        while (parser.nextToken() != JsonToken.END_ARRAY) {
            requireRoom(name, items);
            items.add(new Fields(knownOfItems).readItem(name, parser, body, offset));
        }
    }

    private Fields readItem(String list, JsonParser parser, byte[] body, int offset) throws IOException {
        try {
            if (parser.currentToken() != JsonToken.START_OBJECT) {
                throw Limits.invalid(list, "must hold a JSON object");
            }
            while (parser.nextToken() == JsonToken.FIELD_NAME) {
                readField(parser, body, offset);
            }
        } catch (RefusedException refused) {
            fault = refused;
            for (int depth = depthOf(parser); depth > DEPTH_OF_LIST; depth = depthOf(parser)) {
                if (depth > MAX_LIST_NESTING) {
                    throw JsonSlice.tooDeep(list);
                }
                parser.nextToken();
            }
        }
        return this;
    }

    private static int depthOf(JsonParser parser) {
        return parser.getParsingContext().getNestingDepth();
    }

    private static void requireArray(String field, JsonToken kind) {
        if (kind != JsonToken.START_ARRAY) {
            throw Limits.invalid(field, "must be an array");
        }
    }

    private static void requireRoom(String field, List<?> items) {
        if (items.size() == Limits.MAX_COUNT) {
            throw Limits.invalid(field, "has more than " + Limits.MAX_COUNT + " items: split it");
        }
    }

    /** The field in or after which the parser stopped. */
    private String topField(JsonParser parser, String whole) {
        String name = parser.getParsingContext().pathAsPointer().getMatchingProperty();
        return name != null && known.contains(name) ? name : whole;
    }
}
