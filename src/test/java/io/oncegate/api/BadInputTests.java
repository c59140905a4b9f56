package io.oncegate.api;

import static io.oncegate.testing.Api.fresh;
import static io.oncegate.testing.Json.json;
import static org.assertj.core.api.Assertions.assertThat;

import io.oncegate.testing.Answer;
import io.oncegate.testing.Api;
import io.oncegate.testing.RawHttp;
import java.io.IOException;
import java.net.http.HttpRequest.BodyPublishers;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Bad input gets the contract's problem, which names the cause. */
interface BadInputTests extends Fixture {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
                    locks/k               | {'expires': '1s'}                             | expires
                    locks/k               | {'expire': 30}                                | expire
                    locks/k               | {'expire': ['1s']}                            | expire
                    locks/k               | {'token': '123456789012345'}                  | token
                    locks/k               | {'token': 12345678901234567890}               | token
                    locks/k/release       | {}                                            | token
                    locks/k/release       | {'token': null}                               | token
                    claims/k              | {'lease': 30}                                 | lease
                    claims/k              | {'retention': '1'}                            | retention
                    claims/k              | {'takeover': 'true'}                          | takeover
                    claims/k              | {'takeover': 1}                               | takeover
                    claims/k              | {'fingerprint': {}}                           | fingerprint
                    claims/k              | {'wait': '61s'}                               | wait
                    claims/k              | {'token': 'short'}                            | token
                    claims/k/complete     | {'result': 1}                                 | token
                    claims/k/renew        | {'lease': '1s'}                               | token
                    claims/k/release      | ""                                            | token
                    claims/k/resolve      | {}                                            | done
                    claims/k/resolve      | {'done': 'yes'}                               | done
                    operations            | {}                                            | timeout
                    operations            | {'timeout': '1s', 'deadline': '2020-01-01T00:00:00Z'} | deadline
                    operations            | {'deadline': '2020-01-01T00:00:00'}           | deadline
                    operations            | {'deadline': '2020-02-30T00:00:00Z'}          | deadline
                    operations            | {'deadline': '+999999999-01-01T00:00:00Z'}    | deadline
                    operations            | {'deadline': 1700000000}                      | deadline
                    operations            | {'timeout': '1s', 'id': ''}                   | id
                    operations            | {'timeout': '1s', 'id': 7}                    | id
                    operations            | {'timeout': '1s', 'id': '.'}                  | id
                    operations            | {'timeout': '1s', 'id': '..'}                 | id
                    operations            | {'timeout': '1s', 'id': 'a\\nb'}              | id
                    operations            | {'timeout': '1s', 'id': 'a\\ud83d'}           | id
                    operations            | {'timeout': '1s', 'queue': 'Orders'}          | queue
                    operations            | {'timeout': '1s', 'queue': ''}                | queue
                    operations            | {'timeout': '1s', 'alwaysNotify': 'no'}       | alwaysNotify
                    operations            | {'timeout': '1s', 'callbackUrl': 'x'}         | callbackUrl
                    operations/k/complete | {'error': 1}                                  | error
                    operations/k/complete | {'hold': 5}                                   | hold
                    operations/k/fail     | {'result': 1}                                 | result
                    operations/k/cancel   | {'reason': 'x'}                               | reason
                    operations/k/extend   | {}                                            | timeout
                    batch/operations      | {}                                            | operations
                    batch/operations      | {'operations': {}}                            | operations
                    queues/q/receive      | {'max': 0}                                    | max
                    queues/q/receive      | {'max': 1001}                                 | max
                    queues/q/receive      | {'max': 1.5}                                  | max
                    queues/q/receive      | {'max': '5'}                                  | max
                    queues/q/receive      | {'max': 99999999999999999999}                 | max
                    queues/q/receive      | {'wait': '2m'}                                | wait
                    queues/q/receive      | {'lease': '0s'}                               | lease
                    queues/q/ack          | {}                                            | events
                    queues/q/ack          | {'events': 'id'}                              | events
                    queues/q/ack          | {'events': [1]}                               | events
                    queues/Q/receive      | {}                                            | queue
                    queues/a.b/redeliver  | ""                                            | queue
                    """)
    default void aWrongMissingOrUnknownFieldIsNamed(String path, String body, String field) {
        api().post("/v1/" + path, body).isInvalid(field);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "30",
                "",
                "s",
                "soon",
                "-1s",
                "0s",
                "0ms",
                "PT0.0001S",
                "PT-1S",
                "P1M",
                "401d",
                "9600h1",
                "9223372036854775807d",
                "99999999999999999999s",
                "PT9223372036854775807S"
            })
    default void aDurationThatIsAmbiguousOrOutOfRangeIsRefused(String duration) {
        api().post("/v1/operations", "{'timeout': '%s'}", duration).isInvalid("timeout");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{",
                "{'timeout': '1h'",
                "{'timeout': '1h',}",
                "{'timeout': '1h'} {}",
                "{'timeout': '1h', 'timeout': '2h'}",
                "{timeout: '1h'}",
                "{'timeout': '1h', 'data': [1,}",
                "{'timeout': '1h', 'data': 01}",
                "{'timeout': '1h', 'data': NaN}",
                "{'timeout': '1h', 'data': '\\x'}",
                "{'timeout': '1h', 'data': 'a\nb'}",
                "[]",
                "'text'",
                "null",
                "timeout=1h"
            })
    default void aBodyThatIsNotOneJsonObjectIsRefused(String body) {
        api().post("/v1/operations", body).isProblem(400, "invalid-request");
    }

    @Test
    default void aBodyThatIsNotUtf8IsRefused() {
        String body = json("{'timeout': '1h', 'data': 'caf\u00e9 noir'}");
        for (var charset : List.of(StandardCharsets.ISO_8859_1, StandardCharsets.UTF_16)) {
            api().with("Content-Type", "application/json")
                    .send("POST", "/v1/operations", BodyPublishers.ofString(body, charset))
                    .isProblem(400, "invalid-request");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"text/plain", "application/x-www-form-urlencoded", "application/xml", "nonsense"})
    default void anotherMediaTypeIsRefusedByName(String type) {
        Answer refusal = api().postAs(type, "/v1/locks/" + fresh(), "{}").isProblem(415, "unsupported-media-type");
        assertThat(refusal.text("detail")).contains(type);
    }

    @ParameterizedTest
    @CsvSource({
        "claims?state=completed, state",
        "claims?state=unknown&limit=0, limit",
        "claims?state=unknown&limit=1001, limit",
        "claims?state=unknown&cursor=%21, cursor",
        "operations?state=failed, state",
        "operations?state=pending&limit=ten, limit",
        "operations?state=pending&page=2, page",
        "operations/k?wait=20, wait",
        "operations/k?wait=61s, wait",
        "queues/q?limit=-1, limit",
        "queues/q?cursor=%21, cursor"
    })
    default void aWrongOrUnknownQueryParameterIsNamed(String path, String parameter) {
        api().get("/v1/" + path).isInvalid(parameter);
    }

    @ParameterizedTest
    @ValueSource(strings = {"a%00b", "a%0Ab", "a%7F", "%FF", "%E8%AE"})
    default void aKeyWithAControlCharacterOrBrokenEncodingIsRefused(String key) throws IOException {
        RawHttp.call(api(), "POST", "/v1/locks/" + key).isProblem(400, "invalid-request");
    }

    @ParameterizedTest
    @ValueSource(strings = {"100%", "%zz"})
    default void aPercentSignThatIsNoEscapeIsRefusedByName(String key) throws IOException {
        RawHttp.call(api(), "POST", "/v1/locks/" + key).isInvalid("key");
        RawHttp.call(api(), "GET", "/v1/claims/" + key).isInvalid("key");
        RawHttp.call(api(), "GET", "/v1/claims/k?" + key).isInvalid("query");
        RawHttp.call(api(), "GET", "/" + key).is(400);
    }

    @ParameterizedTest
    @ValueSource(strings = {"{x}", "a|b", "a;b", "订单"})
    default void aKeyThatWasNotEncodedIsTheSameKeyWhereThatIsClear(String text) throws IOException {
        String key = Api.fresh() + text;
        api().post("/v1/claims/" + Api.encoded(key)).is(201);
        RawHttp.call(api(), "GET", "/v1/claims/" + key).is(200).has("{'key': '%s'}", key);
    }

    @ParameterizedTest
    @ValueSource(strings = {".", "..", "%2E", "%2E%2E"})
    default void aDotSegmentIsNotAKey(String key) throws IOException {
        assertThat(RawHttp.call(api(), "POST", "/v1/locks/" + key).text("type"))
                .isIn("urn:oncegate:invalid-request", "urn:oncegate:not-found");
    }

    @Test
    default void anEmptyOrRepeatedIdempotencyKeyIsRefused() throws IOException {
        String body = json("{'timeout': '1h'}");
        for (String lines : List.of("Idempotency-Key: ", "Idempotency-Key: a\r\nIdempotency-Key: b")) {
            try (var http = new RawHttp(api())) {
                http.head("POST", "/v1/operations", body.length(), lines)
                        .write(body)
                        .answer()
                        .isInvalid("Idempotency-Key");
            }
        }
    }

    @Test
    default void anUnknownPathIsAProblem() {
        api().get("/v1/nothing").isProblem(404, "not-found");
        api().post("/v1/claims/k/finish").isProblem(404, "not-found");
    }

    @Test
    default void aWrongMethodIsAProblem() {
        api().get("/v1/locks/k").isProblem(405, "method-not-allowed");
        api().delete("/v1/operations/k").isProblem(405, "method-not-allowed");
    }

    @Test
    default void aRefusedRequestLeavesNothingBehind() {
        String claim = "/v1/claims/" + fresh();
        api().post(claim, "{'lease': '1h', 'colour': 'red'}").isInvalid("colour");
        api().post(claim).is(201);
    }
}
