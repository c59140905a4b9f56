package io.oncegate.json;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.Random;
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
}
