package io.oncegate.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.handler.codec.http.QueryStringDecoder;
import io.oncegate.rules.Limits;
import java.net.URLEncoder;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;

/** Text in paths and headers, which the server hands over with one character for each byte. */
public final class WireText {
    private WireText() {}

    /** Refuses what is not UTF-8: replacing it would make two keys one. */
    public static String utf8(String field, String bytes) {
        if (bytes.getBytes(UTF_8).length == bytes.length()) {
            return bytes;
        }
        try {
            return UTF_8.newDecoder()
                    .decode(ByteBuffer.wrap(bytes.getBytes(ISO_8859_1)))
                    .toString();
        } catch (CharacterCodingException notUtf8) {
            throw Limits.invalid(field, "is not UTF-8");
        }
    }

    public static String decodeSegment(String field, String segment) {
        if (segment.indexOf('%') < 0) {
            return utf8(field, segment);
        }
        try {
            // In a path, a plus is a plus.
            return utf8(field, QueryStringDecoder.decodeComponent(segment.replace("+", "%2B"), ISO_8859_1));
        } catch (IllegalArgumentException brokenEscape) {
            throw Limits.invalid(field, "has a % that is no escape: percent-encode it, so that % becomes %25");
        }
    }

    public static String encodeSegment(String text) {
        return needsNoEscape(text) ? text : URLEncoder.encode(text, UTF_8).replace("+", "%20");
    }

    @SuppressWarnings("LoopOverCharArray") // an executable does not inline charAt
    private static boolean needsNoEscape(String text) {
        for (char next : text.toCharArray()) {
            boolean letter = (next >= 'a' && next <= 'z') || (next >= 'A' && next <= 'Z');
            if (!letter && (next < '0' || next > '9') && next != '-' && next != '_') {
                return false;
            }
        }
        return true;
    }
}
