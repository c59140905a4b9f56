package io.oncegate.json;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.time.LocalDate;

/** Writes instants of the years 0 to 9999. Every answer holds some, and a DateTimeFormatter is slow when native. */
final class Rfc3339 {
    private static final int DAY = 86_400_000;
    private static final byte[] TEMPLATE = "0000-00-00T00:00:00.000Z".getBytes(US_ASCII);

    private Rfc3339() {}

    static byte[] format(long epochMillis) {
        LocalDate date = LocalDate.ofEpochDay(Math.floorDiv(epochMillis, DAY));
        int millis = Math.floorMod(epochMillis, DAY);
        byte[] text = TEMPLATE.clone();
        putEndingAt(text, 3, date.getYear());
        putEndingAt(text, 6, date.getMonthValue());
        putEndingAt(text, 9, date.getDayOfMonth());
        putEndingAt(text, 12, millis / 3_600_000);
        putEndingAt(text, 15, millis / 60_000 % 60);
        putEndingAt(text, 18, millis / 1_000 % 60);
        putEndingAt(text, 22, millis % 1_000);
        return text;
    }

    private static void putEndingAt(byte[] text, int last, int number) {
        for (int at = last, rest = number; rest > 0; at--, rest /= 10) {
            text[at] = (byte) ('0' + rest % 10);
        }
    }
}
