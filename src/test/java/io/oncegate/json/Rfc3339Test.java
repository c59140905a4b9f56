package io.oncegate.json;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.DateTimeException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class Rfc3339Test {
    private static final long FIRST = Instant.parse("0000-01-01T00:00:00Z").toEpochMilli();
    private static final long LAST = Instant.parse("9999-12-31T23:59:59.999Z").toEpochMilli();

    @Test
    void everyInstantReadsBackExactly() {
        LongStream.concat(LongStream.of(FIRST, -1, 0, LAST), new Random(1).longs(20_000, FIRST, LAST))
                .forEach(millis -> assertThat(Instant.parse(new String(Rfc3339.format(millis), US_ASCII)))
                        .isEqualTo(Instant.ofEpochMilli(millis)));
    }

    @Test
    void textIsReadOrRefusedAsJavaWould() {
        var random = new Random(2);
        for (int round = 0; round < 20_000; round++) {
            byte[] bytes = Rfc3339.format(random.nextLong(FIRST, LAST));
            bytes[random.nextInt(bytes.length)] = (byte) "0123456789:-Zx".charAt(random.nextInt(14));
            assertSameReading(new String(bytes, US_ASCII));
        }
        List.of("2016-12-31T23:59:60.000Z", "2030-01-01T24:00:00.000Z", "2030-02-29T00:00:00.000Z")
                .forEach(Rfc3339Test::assertSameReading);
    }

    private static void assertSameReading(String text) {
        assertThat(reading(Rfc3339::parse, text)).as(text).isEqualTo(reading(Instant::parse, text));
    }

    private static Optional<Instant> reading(Function<String, Instant> parser, String text) {
        try {
            return Optional.of(parser.apply(text));
        } catch (DateTimeException refused) {
            return Optional.empty();
        }
    }
}
