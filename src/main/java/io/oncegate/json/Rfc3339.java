package io.oncegate.json;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;

/** Instants of the years 0 to 9999. Every answer holds some, and a DateTimeFormatter is slow when native. */
public final class Rfc3339 {
    private static final int DAY = 86_400_000;
    private static final byte[] TEMPLATE = "0000-00-00T00:00:00.000Z".getBytes(US_ASCII);

    private Rfc3339() {}

    static byte[] format(long epochMillis) {
        LocalDate date = LocalDate.ofEpochDay(Math.floorDiv(epochMillis, DAY));
        int millis = Math.floorMod(epochMillis, DAY);
        byte[] text = new byte[TEMPLATE.length];
        System.arraycopy(TEMPLATE, 0, text, 0, text.length);
        putEndingAt(text, 3, date.getYear());
        putEndingAt(text, 6, date.getMonthValue());
        putEndingAt(text, 9, date.getDayOfMonth());
        putEndingAt(text, 12, millis / 3_600_000);
        putEndingAt(text, 15, millis / 60_000 % 60);
        putEndingAt(text, 18, millis / 1_000 % 60);
        putEndingAt(text, 22, millis % 1_000);
        return text;
    }

    /** What has the shape that {@link #format} writes, as most programs' instants have, needs no formatter. */
    public static Instant parse(String text) {
        byte[] bytes = text.getBytes(US_ASCII);
        // Java reads 24:00 and a leap second only through the formatter.
        if (!fitsTemplate(bytes) || number(bytes, 11, 13) > 23 || number(bytes, 17, 19) > 59) {
            // RFC 3339 allows a space for the T.
            return Instant.parse(text.strip().replace(' ', 'T'));
        }
        return LocalDate.of(number(bytes, 0, 4), number(bytes, 5, 7), number(bytes, 8, 10))
                .atTime(
                        number(bytes, 11, 13),
                        number(bytes, 14, 16),
                        number(bytes, 17, 19),
                        number(bytes, 20, 23) * 1_000_000)
                .toInstant(ZoneOffset.UTC);
    }

    private static boolean fitsTemplate(byte[] text) {
        boolean fits = text.length == TEMPLATE.length;
        for (int i = 0; fits && i < text.length; i++) {
            fits = TEMPLATE[i] == '0' ? text[i] >= '0' && text[i] <= '9' : text[i] == TEMPLATE[i];
        }
        return fits;
    }

    private static int number(byte[] text, int start, int end) {
        int number = 0;
        for (int at = start; at < end; at++) {
            number = number * 10 + text[at] - '0';
        }
        return number;
    }

    private static void putEndingAt(byte[] text, int last, int number) {
        for (int at = last, rest = number; rest > 0; at--, rest /= 10) {
            text[at] = (byte) ('0' + rest % 10);
        }
    }
}
