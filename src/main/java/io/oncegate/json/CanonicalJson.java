package io.oncegate.json;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;

/** A spelling in which key order, white space and escapes make no difference, and every digit of a number does. Stored fingerprints depend on it. */
public final class CanonicalJson {
    private static final int MAX_PLAIN_MEMBER = 256;
    private static final Comparator<Member> BY_NAME = Comparator.comparing(Member::name);

    private final JsonParser parser;
    private final StringBuilder text;

    private CanonicalJson(JsonParser parser, int size) {
        this.parser = parser;
        this.text = new StringBuilder(size);
    }

    /** Returns ASCII text to compare or hash. It fails unless the bytes are exactly one JSON value. */
    public static String of(byte[] utf8) throws IOException {
        try (JsonParser parser = Json.parser(utf8, Json.start(utf8), utf8.length)) {
            CanonicalJson canonical = new CanonicalJson(parser, utf8.length);
            if (parser.nextToken() == null) {
                throw new JsonParseException(parser, "No value");
            }
            canonical.value();
            if (parser.nextToken() != null) {
                throw new JsonParseException(parser, "More than one value");
            }
            return canonical.text.toString();
        }
    }

    private void value() throws IOException {
        switch (parser.currentToken()) {
            case START_OBJECT -> object();
            case START_ARRAY -> array();
            case VALUE_STRING -> string(parser.getText());
            default -> text.append(parser.getText());
        }
    }

    private void array() throws IOException {
        text.append('[');
        while (parser.nextToken() != JsonToken.END_ARRAY) {
            value();
            text.append(',');
        }
        text.append(']');
    }

    private void object() throws IOException {
        int start = text.append('{').length();
        List<Member> members = new ArrayList<>();
        for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
            string(name);
            parser.nextToken();
            value();
            members.add(new Member(name, shortened(text.append(',').substring(start))));
            text.setLength(start);
        }
        // The sort is stable, so the order of a repeated name's values still counts.
        members.sort(BY_NAME);
        members.forEach(member -> text.append(member.text()));
        text.append('}');
    }

    /** A member is copied once for each object around it, so a long one goes on as its digest. */
    private static String shortened(String member) {
        return member.length() <= MAX_PLAIN_MEMBER
                ? member
                : "#" + HexFormat.of().formatHex(Sha256.create().digest(member.getBytes(US_ASCII))) + ",";
    }

    private void string(String value) {
        text.append('"');
        for (int i = 0; i < value.length(); i++) {
            char next = value.charAt(i);
            if (next > '~' || next == '"' || next == '\\') {
                text.append('\\').append(Integer.toHexString(next)).append(';');
            } else {
                text.append(next);
            }
        }
        text.append('"');
    }

    private record Member(String name, String text) {}
}
