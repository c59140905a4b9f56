package io.oncegate.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.oncegate.rules.Bits;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class FingerprintTest {
    private final Random random = new Random(3);

    @Test
    void theOrderAndSpacingOfJsonMembersNeverCount() {
        for (int round = 0; round < 300; round++) {
            long shape = random.nextLong();
            assertThat(of("application/json", json(new Random(shape), 3)))
                    .isEqualTo(of("Application/Vnd.Shop+JSON; charset=\"UTF-8\"", json(new Random(shape), 3)));
        }
    }

    @Test
    void everyByteOfAnUploadCountsAndItsBoundaryNever() {
        for (int round = 0; round < 300; round++) {
            byte[] file = new byte[1 + random.nextInt(200)];
            random.nextBytes(file);
            Bits first = upload("a" + random.nextLong(), file);
            assertThat(upload("b" + random.nextLong(), file)).isEqualTo(first);
            file[random.nextInt(file.length)] ^= (byte) (1 + random.nextInt(255));
            assertThat(upload("a" + random.nextLong(), file)).isNotEqualTo(first);
        }
    }

    @Test
    void aBoundaryWithinALineIsContent() {
        assertThat(upload("one", "x--one".getBytes(ISO_8859_1)))
                .isNotEqualTo(upload("two", "x--two".getBytes(ISO_8859_1)));
    }

    @Test
    void whatIsNotJsonInUtf8CountsByteForByte() {
        for (String type : List.of("text/plain", "application/json; charset=GBK", "application/json-seq")) {
            assertThat(of(type, "{\"a\":1}")).isNotEqualTo(of(type, "{\"a\": 1}"));
        }
        assertThat(of("application/json", "{\"a\":")).isNotEqualTo(of("application/json", "{\"a\": "));
    }

    @Test
    void noPartOfARequestCanPassForAnother() {
        assertThat(List.of(
                        Fingerprint.of("POST", "/a", "b", null, new byte[0]),
                        Fingerprint.of("POST", "/ab", null, null, new byte[0]),
                        Fingerprint.of("POST", "/a", null, null, new byte[] {'b'}),
                        Fingerprint.of("PUT", "/a", "b", null, new byte[0])))
                .doesNotHaveDuplicates();
    }

    /** The first source decides what it holds, and the test's own how it is spelled. */
    private String json(Random shape, int depth) {
        List<String> members = new ArrayList<>();
        for (int i = shape.nextInt(5); i > 0; i--) {
            String value =
                    depth > 0 && shape.nextBoolean() ? "[" + json(shape, depth - 1) + "]" : "" + shape.nextLong();
            members.add("\"m" + i + "\":" + " ".repeat(random.nextInt(3)) + value);
        }
        Collections.shuffle(members, random);
        return members.stream().collect(Collectors.joining(",", "{", "}"));
    }

    private static Bits upload(String boundary, byte[] file) {
        return of(
                "multipart/form-data; BOUNDARY=\"" + boundary + "\"",
                "--" + boundary + "\r\n\r\n" + new String(file, ISO_8859_1) + "\r\n--" + boundary + "--\r\n");
    }

    private static Bits of(String type, String body) {
        return Fingerprint.of("POST", "/pay", null, type, body.getBytes(ISO_8859_1));
    }
}
