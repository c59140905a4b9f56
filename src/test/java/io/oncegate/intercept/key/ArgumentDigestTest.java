package io.oncegate.intercept.key;

import static io.oncegate.intercept.key.ArgumentDigest.ofAll;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonIgnore;
import io.oncegate.testing.Json;
import java.io.InputStream;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ArgumentDigestTest {
    record Charge(long amount, @JsonIgnore String card) {}

    record Refund(long amount, String card) {}

    record Nested(Map<String, Object> order) {}

    @SuppressWarnings("UnusedVariable")
    void byField(Nested nested) {}

    @Test
    void theOrderOfASetOrMapNeverCountsAndThatOfAListDoes() {
        Random random = new Random(5);
        for (int round = 0; round < 200; round++) {
            List<Long> items = random.longs(2 + random.nextInt(8)).boxed().toList();
            List<Long> shuffled = new ArrayList<>(items);
            Collections.shuffle(shuffled, random);

            assertThat(ofAll(new LinkedHashSet<>(shuffled))).isEqualTo(ofAll(new LinkedHashSet<>(items)));
            assertThat(ofAll(mapOf(shuffled))).isEqualTo(ofAll(mapOf(items)));
            assertThat(ofAll(shuffled).equals(ofAll(items))).isEqualTo(shuffled.equals(items));
        }
    }

    @Test
    void valuesThatDifferAnywhereHaveDifferentDigests() {
        Stream<Object> values = Stream.of(
                new Charge(5, "4242"),
                new Charge(5, "1111"),
                new Refund(5, "4242"),
                null,
                "null",
                "5",
                5,
                List.of("a", "b"),
                List.of("ab"),
                List.of(List.of("a"), "b"),
                Map.of("a", "b"),
                Map.of("b", "a"),
                Optional.empty(),
                new byte[] {1},
                new int[] {2},
                Instant.ofEpochMilli(1),
                Instant.ofEpochMilli(2),
                Json.tree("{'a': 1}"),
                Json.tree("{'b': 1}"));
        assertThat(values.map(ArgumentDigest::ofAll)).doesNotHaveDuplicates();
    }

    @Test
    void aCycleEnds() {
        List<Object> one = new ArrayList<>();
        one.add(one);
        List<Object> other = new ArrayList<>();
        other.add(other);
        assertThat(ofAll(one)).isEqualTo(ofAll(other));
    }

    @Test
    void aStreamMakesNoKeyAndCountsForNoFingerprint() {
        assertThatThrownBy(() -> ofAll(List.of(InputStream.nullInputStream())))
                .hasMessageContaining("cannot be compared");
        assertThat(ArgumentDigest.ofComparable(Arrays.asList(1, InputStream.nullInputStream())))
                .isEqualTo(ArgumentDigest.ofComparable(Arrays.asList(1, InputStream.nullInputStream())));
    }

    @Test
    void aPathLeadsThroughRecordsAndMapsAndEndsAtANull() throws NoSuchMethodException {
        FieldPath path = new FieldPath(getClass().getDeclaredMethod("byField", Nested.class), "#nested.order.id");

        assertThat(path.valueIn(new Object[] {new Nested(Map.of("id", 7))})).isEqualTo("7");
        assertThat(path.valueIn(new Object[] {new Nested(Map.of())})).isNull();
        assertThat(path.valueIn(new Object[] {null})).isNull();
    }

    private static Map<Long, String> mapOf(List<Long> keys) {
        Map<Long, String> map = new LinkedHashMap<>();
        keys.forEach(key -> map.put(key, "v" + key));
        return map;
    }
}
