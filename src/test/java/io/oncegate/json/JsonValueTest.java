package io.oncegate.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JsonValueTest {
    @Test
    void keyOrderSpacingAndEscapesMakeNoDifference() {
        for (int seed = 0; seed < 500; seed++) {
            String one = spell(new Random(seed), new Random(1), 4);
            String other = spell(new Random(seed), new Random(2), 4);
            assertThat(value(one)).isEqualTo(value(other)).hasSameHashCodeAs(value(other));
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            [1,2]               | [2,1]
            9223372036854775808 | 9223372036854775809
            1.0                 | 1.00
            1                   | "1"
            ["a","b"]           | ["a\\",\\"b"]
            [[1],2]             | [[1,2]]
            {"a":1,"a":2}       | {"a":2,"a":1}
            {"a":null}          | {}
            "\\ud800"           | "\\ud801"
            "\\\\e9;"           | "é"
            """)
    void everythingElseDoes(String one, String other) {
        assertThat(value(one)).isNotEqualTo(value(other));
    }

    @Test
    void aLongValueDeepInsideIsNotCarriedThroughEveryLevelYetStillCounts() throws IOException {
        String deep = "{\"b\":0,\"a\":".repeat(500) + "\"" + "x".repeat(1 << 20) + "%s\"" + "}".repeat(500);

        assertThat(CanonicalJson.of(deep.formatted("1").getBytes(UTF_8))).hasSizeLessThan(1_000);
        assertThat(value(deep.formatted("1")))
                .isEqualTo(value(" " + deep.formatted("1")))
                .isNotEqualTo(value(deep.formatted("2")));
    }

    private static JsonValue value(String text) {
        return new JsonValue(text.getBytes(UTF_8));
    }

    /** One generator chooses the value, the other how it is written. */
    private static String spell(Random content, Random style, int depth) {
        String space = List.of("", " ", "\r\n\t").get(style.nextInt(3));
        int kind = content.nextInt(depth == 0 ? 2 : 4);
        if (kind < 2) {
            return kind == 0 ? content.nextLong() + ".50" : style.nextBoolean() ? "\"订/\"" : "\"\\u8ba2\\/\"";
        }
        List<String> parts = new ArrayList<>(IntStream.range(0, content.nextInt(4))
                .mapToObj(i -> (kind == 2 ? "" : "\"k" + i + "\"" + space + ":") + spell(content, style, depth - 1))
                .toList());
        if (kind == 3) {
            Collections.shuffle(parts, style);
        }
        return parts.stream().collect(joining("," + space, kind == 2 ? "[" : "{", kind == 2 ? "]" : "}"));
    }
}
