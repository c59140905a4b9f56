package io.oncegate.gateway;

import io.oncegate.rules.Limits;

/**
 * The two ends of the range in which servers read a path. Both have escapes decoded and parameters cut off, with one
 * character for each byte.
 *
 * @param strict only a plain slash separates segments, and empty ones count
 * @param loose an encoded slash and a backslash separate too, and empty segments are dropped
 */
record RequestPath(String strict, String loose) {
    /** Stands for a slash inside a segment. No byte has this value. */
    private static final char INNER_SLASH = '\u2215';

    /** Refuses what servers disagree on so much that no route is safe to choose. */
    static RequestPath of(String raw) {
        if (!raw.startsWith("/") || raw.startsWith("//")) {
            throw Limits.invalid("path", "must start with one slash");
        }
        if (isPlain(raw)) {
            return new RequestPath(raw, raw);
        }
        if (raw.indexOf('#') >= 0) {
            throw Limits.invalid("path", "must not contain #: percent-encode it");
        }
        StringBuilder strict = new StringBuilder();
        StringBuilder loose = new StringBuilder();
        for (String written : raw.substring(1).split("/", -1)) {
            String segment = decoded(written);
            int parameters = written.indexOf(';');
            String name = parameters < 0 ? segment : decoded(written.substring(0, parameters));
            strict.append('/').append(name.replace('/', INNER_SLASH));
            appendLoosely(loose, segment.replace('\\', '/'));
        }
        return new RequestPath(strict.toString(), loose.toString());
    }

    private static void appendLoosely(StringBuilder loose, String segment) {
        int parameters = segment.indexOf(';');
        if (parameters >= 0 && segment.indexOf('/', parameters) >= 0) {
            throw Limits.invalid("path", "must not have an encoded slash or a backslash in a ; parameter");
        }
        for (String part : (parameters < 0 ? segment : segment.substring(0, parameters)).split("/", -1)) {
            if (part.equals(".") || part.equals("..") || part.indexOf(0) >= 0) {
                throw Limits.invalid("path", "must have no . or .. segment and no NUL: send its plain form");
            }
            if (!part.isEmpty()) {
                loose.append('/').append(part);
            }
        }
    }

    private static boolean isPlain(String raw) {
        char before = 0;
        for (int i = 0; i < raw.length(); i++) {
            char c = raw.charAt(i);
            if (c == '%' || c == ';' || c == '\\' || c == '#' || c == 0 || (before == '/' && (c == '/' || c == '.'))) {
                return false;
            }
            before = c;
        }
        return true;
    }

    /** A percent sign that starts no escape stays, for the upstream to judge. */
    private static String decoded(String text) {
        StringBuilder plain = new StringBuilder(text.length());
        for (int i = 0; i < text.length(); i++) {
            int high = text.charAt(i) == '%' && i + 2 < text.length() ? Character.digit(text.charAt(i + 1), 16) : -1;
            int low = high < 0 ? -1 : Character.digit(text.charAt(i + 2), 16);
            if (low < 0) {
                plain.append(text.charAt(i));
            } else {
                plain.append((char) (high << 4 | low));
                i += 2;
            }
        }
        return plain.toString();
    }
}
