package io.oncegate.api;

import static io.oncegate.testing.Api.encoded;
import static io.oncegate.testing.Api.fresh;
import static io.oncegate.testing.EventQueue.callback;
import static io.oncegate.testing.EventQueue.path;
import static io.oncegate.testing.Json.json;
import static org.assertj.core.api.Assertions.assertThat;

import io.oncegate.testing.Answer;
import io.oncegate.testing.Api;
import io.oncegate.testing.EventQueue;
import io.oncegate.testing.RawHttp;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Ordinary spellings work, and what is sent comes back unchanged. */
interface ConventionTests extends Fixture {
    private Answer lockFor(Duration expected, String contentType, String body) {
        return answersWithInstant(
                "expiresAt", expected, () -> api().postAs(contentType, "/v1/locks/" + fresh(), json(body)));
    }

    @ParameterizedTest
    @CsvSource({
        "500ms, PT0.5S",
        "500MS, PT0.5S",
        "30s, PT30S",
        "30S, PT30S",
        "5m, PT5M",
        "5M, PT5M",
        "2h, PT2H",
        "7d, P7D",
        "PT30S, PT30S",
        "pt1m30s, PT90S",
        "PT0.25S, PT0.25S",
        "P1DT2H, PT26H",
        "1ms, PT0.001S",
        "400d, P400D"
    })
    default void aDurationMayBeShortOrIsoInEitherCase(String spelling, String meaning) {
        lockFor(Duration.parse(meaning), "application/json", "{'expire': '" + spelling + "'}")
                .is(201);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"application/json; charset=UTF-8", "application/json;charset=\"utf-8\"", "Application/JSON"})
    default void theMediaTypeMayBeSpelledInAnyOrdinaryWay(String contentType) {
        lockFor(Duration.ofHours(1), contentType, "{'expire': '1h'}").is(201);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"\uFEFF{'expire': '1h'}", "{\r\n\t'expire' : '1h'\r\n}\r\n", "{'\\u0065xpire': '1\\u0068'}"})
    default void aByteOrderMarkCrlfAndEscapesMakeNoDifference(String body) {
        lockFor(Duration.ofHours(1), "application/json", body).is(201);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "{}", "{'expire': null, 'token': null}"})
    default void aBodyMayBeLeftOutAndANullFieldIsAbsent(String body) {
        lockFor(Duration.ofSeconds(2), "application/json", body).is(201);
    }

    @Test
    default void aClientThatOffersHttp2IsServed() throws Exception {
        HttpClient stock = HttpClient.newHttpClient();
        for (String path : new String[] {"locks/" + Api.fresh(), "queues/idle/receive", "queues/idle/receive"}) {
            var request = HttpRequest.newBuilder(api().base().resolve("/v1/" + path))
                    .header("Authorization", "Bearer " + Deployment.API_KEY)
                    .POST(HttpRequest.BodyPublishers.ofString("{}"));
            assertThat(stock.send(request.build(), HttpResponse.BodyHandlers.ofString())
                            .statusCode())
                    .isBetween(200, 201);
        }
    }

    @Test
    default void aBodyWithoutAMediaTypeIsReadAsJson() {
        var body = BodyPublishers.ofString(json("{'timeout': '1h', 'data': 1}"));
        api().send("POST", "/v1/operations", body).is(201).has("{'data': 1}");
    }

    @Test
    default void aChunkedBodyIsRead() {
        var body = BodyPublishers.fromPublisher(BodyPublishers.ofString(json("{'timeout': '1h', 'data': 1}")));
        api().with("Content-Type", "application/json")
                .send("POST", "/v1/operations", body)
                .is(201)
                .has("{'data': 1}");
    }

    @Test
    default void aClientThatExpectsContinueIsToldToSendItsBody() throws IOException {
        try (var http = new RawHttp(api())) {
            http.head("POST", "/v1/locks/" + fresh(), 2, "Expect: 100-continue")
                    .answer()
                    .is(100);
            http.write("{}").answer().is(201);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"+08:00", "-03:30", "Z"})
    default void anInstantIsReadInAnyOffsetAndWrittenInUtc(String offset) {
        Instant deadline =
                Instant.now().plusSeconds(3600).truncatedTo(ChronoUnit.SECONDS).plusMillis(123);
        String local = DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(deadline.atOffset(ZoneOffset.of(offset)));

        freshQueue().create("'deadline': '%s'", local).has("{'deadline': '%s'}", deadline);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "a/b",
                "a;b",
                "100%",
                "%2F",
                "{x}",
                "{}",
                "订单 1",
                "a+b",
                "a?b#c",
                "a:b",
                "../x",
                "...",
                "x/release",
                "😀"
            })
    default void anyKeyWorksWhenPercentEncoded(String key) {
        String segment = encoded(key);
        api().post("/v1/locks/" + segment).is(201).has("{'key': '%s'}", key);

        String token = api().post("/v1/claims/" + segment)
                .is(201)
                .has("{'key': '%s'}", key)
                .text("token");
        api().post("/v1/claims/" + segment + "/complete", "{'token': '%s'}", token)
                .is(200)
                .has("{'key': '%s'}", key);

        Answer created = freshQueue().create("'id': '%s', 'timeout': '1h'", key);
        api().get(URI.create(created.header("Location")).getRawPath()).is(200).has("{'id': '%s'}", key);
        anonymous().post(callback(created), "1").is(200).has("{'id': '%s'}", key);
        api().get("/v1/operations/" + segment).is(200).has("{'id': '%s', 'state': 'completed'}", key);
    }

    @Test
    default void keysAreComparedExactly() {
        String prefix = fresh();
        for (String key : List.of("a", "A", "a ", "\u00e1", "a\u0301", "a;b", "a;c", "a%20", "a+")) {
            api().post("/v1/claims/" + prefix + encoded(key)).is(201).has("{'key': '%s'}", prefix + key);
        }
    }

    @Test
    default void locksClaimsAndOperationsHaveSeparateKeySpaces() {
        String key = fresh();
        api().post("/v1/locks/" + key, "{'expire': '1h'}").is(201);
        api().post("/v1/claims/" + key).is(201);
        api().post("/v1/operations", "{'id': '%s', 'timeout': '1h'}", key).is(201);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "9223372036854775809",
                "0.1000000000000000055511151231257827",
                "[1.10,-0,1E+400,1e-7,100.0]",
                "'订单 😀 \\u0000 \\ud83d \\\\ \\n \\/'",
                "{'z':1,'a':{'':[]}}",
                "false",
                "''"
            })
    default void valuesComeBackWithNoDigitOrCharacterChanged(String template) {
        String value = json(template);
        String claim = "/v1/claims/" + fresh();
        api().post(
                        claim + "/complete",
                        "{'token': '%s', 'result': %s}",
                        api().post(claim).text("token"),
                        value)
                .is(200);
        assertThat(api().post(claim).body()).contains("\"result\":" + value);

        EventQueue queue = freshQueue();
        Answer created = queue.create("'timeout': '1h', 'data': %s", value);
        api().post(path(created) + "/fail", "{'error': %s}", value).is(200);
        anonymous().postAs("application/json", callback(created), value).is(200);
        assertThat(api().post(queue.path() + "/receive").body())
                .contains("\"data\":" + value, "\"error\":" + value, "\"result\":" + value);
    }
}
