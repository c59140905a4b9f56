package io.oncegate.api;

import static io.oncegate.testing.Api.encoded;
import static io.oncegate.testing.Api.fresh;
import static io.oncegate.testing.EventQueue.callback;
import static io.oncegate.testing.EventQueue.path;
import static io.oncegate.testing.Json.json;
import static org.assertj.core.api.Assertions.assertThat;

import io.oncegate.testing.Answer;
import io.oncegate.testing.EventQueue;
import io.oncegate.testing.RawHttp;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each limit, from both sides. */
interface LimitTests extends Fixture {
    int VALUE_BYTES = 256 * 1024;
    int BODY_BYTES = 1024 * 1024;

    private static String valueOfBytes(int bytes) {
        return '"' + "x".repeat(bytes - 2) + '"';
    }

    private static String padded(String body, int bytes) {
        return body + " ".repeat(bytes - body.length());
    }

    private static String nested(int depth) {
        return "[".repeat(depth) + "]".repeat(depth);
    }

    private static void assertTooLarge(Answer answer, String field) {
        assertThat(answer.isProblem(413, "too-large").text("detail")).contains(field);
    }

    @ParameterizedTest
    @ValueSource(strings = {"k", "订", "😀"})
    default void aKeyHasAtMost255CharactersOfAnyScript(String character) {
        String longest = character.repeat(255);
        api().post("/v1/claims/" + encoded(longest)).is(201).has("{'key': '%s'}", longest);
        anonymous()
                .post(callback(freshQueue().create("'id': '%s', 'timeout': '1h'", longest)), "1")
                .is(200);

        api().post("/v1/claims/" + encoded(longest + character)).isInvalid("key");
        api().post("/v1/operations", "{'id': '%s', 'timeout': '1h'}", longest + character)
                .isInvalid("id");
    }

    @Test
    default void aQueueNameHasAtMost64Characters() {
        String longest = "a-z_0-9-".repeat(8);
        new EventQueue(api(), longest).create("'timeout': '1h'").has("{'queue': '%s'}", longest);
        api().post("/v1/operations", "{'queue': '%sx', 'timeout': '1h'}", longest)
                .isInvalid("queue");
    }

    @Test
    default void dataHasAtMost256KiB() {
        String largest = valueOfBytes(VALUE_BYTES);
        assertThat(api().get(path(freshQueue().create("'timeout': '1h', 'data': %s", largest)))
                        .body())
                .contains(largest);

        assertTooLarge(
                api().post("/v1/operations", "{'timeout': '1h', 'data': %s}", valueOfBytes(VALUE_BYTES + 1)), "data");
    }

    @ParameterizedTest
    @CsvSource({"/complete, result", "/fail, error"})
    default void anOutcomeHasAtMost256KiB(String action, String field) {
        String settle = path(pendingOperation()) + action;
        assertTooLarge(api().post(settle, "{'%s': %s}", field, valueOfBytes(VALUE_BYTES + 1)), field);
        api().post(settle, "{'%s': %s}", field, valueOfBytes(VALUE_BYTES)).is(200);
    }

    @Test
    default void aClaimsResultHasAtMost256KiB() {
        String claim = "/v1/claims/" + fresh();
        String token = api().post(claim).text("token");
        String request = "{'token': '%s', 'result': %s}";

        assertTooLarge(api().post(claim + "/complete", request, token, valueOfBytes(VALUE_BYTES + 1)), "result");
        api().post(claim + "/complete", request, token, valueOfBytes(VALUE_BYTES))
                .is(200);
    }

    @Test
    default void aCallbacksBodyHasAtMost256KiB() {
        String callback = callback(pendingOperation());
        anonymous().post(callback, valueOfBytes(VALUE_BYTES + 1)).isProblem(413, "too-large");
        anonymous().post(callback, valueOfBytes(VALUE_BYTES)).is(200);
    }

    @Test
    default void aBodyHasAtMost1MiBAndALargerOneIsRefusedUnread() throws IOException {
        api().post("/v1/locks/" + fresh(), padded("{}", BODY_BYTES)).is(201);

        try (var http = new RawHttp(api())) {
            http.head("POST", "/v1/locks/" + fresh(), BODY_BYTES + 1).answer().isProblem(413, "too-large");
        }
    }

    @Test
    default void aChunkedBodyIsRefusedAsSoonAsItPasses1MiB() throws IOException {
        try (var http = new RawHttp(api())) {
            http.chunkedHead("POST", "/v1/locks/" + fresh())
                    .write(Integer.toHexString(BODY_BYTES + 1) + "\r\n" + padded("{}", BODY_BYTES + 1))
                    .answer()
                    .isProblem(413, "too-large");
        }
    }

    @Test
    default void aBatchHasAtMost16MiB() throws IOException {
        String batch = json("{'operations': [{'id': '%s', 'timeout': '1h'}]}", fresh());
        api().post("/v1/batch/operations", padded(batch, 16 * BODY_BYTES)).is(200);

        try (var http = new RawHttp(api())) {
            http.head("POST", "/v1/batch/operations", 16 * BODY_BYTES + 1)
                    .answer()
                    .isProblem(413, "too-large");
        }
    }

    @Test
    default void aBatchHasAtMostAThousandOperations() {
        assertThat(freshQueue().createMany(1000, "'timeout': '1h'")).hasSize(1000);

        String tooMany = String.join(",", Collections.nCopies(1001, json("{'id': 'k', 'timeout': '1h'}")));
        api().post("/v1/batch/operations", "{'operations': [%s]}", tooMany).isInvalid("operations");
    }

    @Test
    default void aValueNestsAtMost200Deep() {
        assertThat(freshQueue()
                        .create("'timeout': '1h', 'data': %s", nested(200))
                        .body())
                .contains(nested(200));
        freshQueue().createMany(1, "'timeout': '1h', 'data': %s", nested(200));

        for (int depth : List.of(201, 100_000)) {
            api().post("/v1/operations", "{'timeout': '1h', 'data': %s}", nested(depth))
                    .isInvalid("data");
        }
    }

    @Test
    default void aNumberOfAnyLengthWithinTheSizeLimitIsKept() {
        String number = "7".repeat(50_000);
        Answer created = api().post("/v1/operations", "{'timeout': '1h', 'data': %s}", number);
        assertThat(created.is(201).body()).contains(number);
    }

    @Test
    default void aWaitMayBeZero() {
        api().post("/v1/claims/" + fresh(), "{'wait': '0s'}").is(201);
        api().get(path(pendingOperation()) + "?wait=0s").is(200);
        assertThat(freshQueue().receive("'wait': '0ms'")).isEmpty();
    }
}
