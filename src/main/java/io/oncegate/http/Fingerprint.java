package io.oncegate.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.oncegate.json.CanonicalJson;
import io.oncegate.json.Sha256;
import io.oncegate.rules.Bits;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Tells whether two requests are the same: by method, path, query and body, however JSON or a boundary is spelled. */
public final class Fingerprint {
    private static final Pattern JSON = Pattern.compile("\\s*[^/;]+/([^;]*\\+)?json\\s*(;.*)?");
    private static final Pattern OTHER_CHARSET = Pattern.compile(";\\s*charset=(?!\"?utf-?8)");
    private static final Pattern BOUNDARY =
            Pattern.compile(";\\s*boundary=(?:\"([^\"]{1,256})\"|([^;\\s\"]{1,256}))", Pattern.CASE_INSENSITIVE);

    private final MessageDigest digest = Sha256.create();

    private Fingerprint() {}

    /** A body that is not what its type says counts byte for byte. */
    public static Bits of(
            String method, String path, @Nullable String query, @Nullable String contentType, byte[] body) {
        Fingerprint print = new Fingerprint().add(method).add(path).add(query == null ? "" : query);
        if (body.length > 0 && !print.addAsJson(contentType, body) && !print.addAsParts(contentType, body)) {
            print.add("bytes").add(body, 0, body.length);
        }
        ByteBuffer bits = ByteBuffer.wrap(print.digest.digest());
        return new Bits(bits.getLong(), bits.getLong());
    }

    private boolean addAsJson(@Nullable String contentType, byte[] body) {
        if (contentType != null && !contentType.equals("application/json")) {
            String type = contentType.toLowerCase(Locale.ROOT);
            if (!JSON.matcher(type).matches() || OTHER_CHARSET.matcher(type).find()) {
                return false;
            }
        }
        try {
            String canonical = CanonicalJson.of(body);
            add("json").add(canonical);
            return true;
        } catch (IOException notJson) {
            return false;
        }
    }

    private boolean addAsParts(@Nullable String contentType, byte[] body) {
        if (contentType == null || !contentType.regionMatches(true, 0, "multipart/", 0, "multipart/".length())) {
            return false;
        }
        Matcher boundary = BOUNDARY.matcher(contentType);
        if (!boundary.find()) {
            return false;
        }
        String delimiter = "--" + (boundary.group(1) != null ? boundary.group(1) : boundary.group(2));
        String lineAndDelimiter = "\n" + delimiter;
        String text = new String(body, ISO_8859_1);
        add("parts");
        int start = 0;
        // A delimiter stands at the start of a line; anywhere else the same characters are content.
        int end = text.startsWith(delimiter) ? 0 : after(text.indexOf(lineAndDelimiter));
        while (end >= 0) {
            add(body, start, end - start);
            start = end + delimiter.length();
            end = after(text.indexOf(lineAndDelimiter, start));
        }
        add(body, start, body.length - start);
        return true;
    }

    private static int after(int index) {
        return index < 0 ? index : index + 1;
    }

    private Fingerprint add(String text) {
        byte[] bytes = text.getBytes(UTF_8);
        return add(bytes, 0, bytes.length);
    }

    /** Each piece goes in with its length, so that no two lists of pieces give the same input. */
    private Fingerprint add(byte[] bytes, int start, int length) {
        for (int shift = 24; shift >= 0; shift -= 8) {
            digest.update((byte) (length >>> shift));
        }
        digest.update(bytes, start, length);
        return this;
    }
}
