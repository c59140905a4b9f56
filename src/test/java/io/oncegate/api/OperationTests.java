package io.oncegate.api;

import static io.oncegate.testing.Api.fresh;
import static io.oncegate.testing.EventQueue.path;
import static io.oncegate.testing.Json.each;
import static io.oncegate.testing.Json.instant;
import static io.oncegate.testing.Json.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.hamcrest.Matchers.equalTo;
import static org.junit.jupiter.api.Assertions.assertTimeout;

import com.fasterxml.jackson.databind.JsonNode;
import io.oncegate.testing.Answer;
import io.oncegate.testing.Api;
import io.oncegate.testing.EventQueue;
import io.oncegate.testing.RawHttp;
import io.oncegate.testing.Wait;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Creating, reading and extending operations. */
interface OperationTests extends Fixture {
    String OPERATIONS = "/v1/operations";

    @Test
    default void aNewOperationIsPendingAndCanBeReadAtItsLocation() {
        Answer created = api().post(OPERATIONS, "{'timeout': '1h', 'data': {'order': 1}}")
                .is(201)
                .has("{'state': 'pending', 'queue': 'default', 'data': {'order': 1}, 'lateResults': []}")
                .lacks("result", "error", "settledAt");

        assertThat(created.instant("deadline"))
                .isEqualTo(created.instant("createdAt").plus(Duration.ofHours(1)));
        assertThat(created.header("Location")).endsWith(path(created));
        assertThat(api().get(path(created)).is(200).body()).isEqualTo(created.body());
    }

    @Test
    default void operationsWithoutAnIdAreDistinct() {
        assertThat(pendingOperation().text("id"))
                .isNotEqualTo(pendingOperation().text("id"));
    }

    @Test
    default void theIdempotencyKeyHeaderNamesTheOperation() {
        String id = fresh();
        for (int status : List.of(201, 200)) {
            api().given()
                    .header("Idempotency-Key", status == 201 ? id : '"' + id + '"')
                    .body(Map.of("timeout", "1h"))
                    .post(OPERATIONS)
                    .then()
                    .statusCode(status)
                    .body("id", equalTo(id));
        }
    }

    @Test
    default void anIdInTheBodyComesBeforeTheHeader() {
        String id = fresh();
        api().with("Idempotency-Key", fresh())
                .post(OPERATIONS, "{'id': '%s', 'timeout': '1h'}", id)
                .is(201)
                .has("{'id': '%s'}", id);
    }

    @Test
    default void aRepeatedCreateGetsTheOperationWhateverTheOrderOfItsFields() {
        String id = fresh();
        Answer first =
                api().post(OPERATIONS, "{'id': '%s', 'timeout': '1h', 'data': {'a': 1, 'b': {'c': 2, 'd': 3}}}", id);

        Answer repeat = api().post(OPERATIONS, "{'data':{'b':{'d':3,'c':2},'a':1},'timeout':'1h','id':'%s'}", id);

        assertThat(repeat.is(200).body()).isEqualTo(first.is(201).body());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "'timeout': '2h', 'data': [1, 9223372036854775808]",
                "'timeout': '1h', 'data': [9223372036854775808, 1]",
                "'timeout': '1h', 'data': [1, 9223372036854775809]",
                "'timeout': '1h'",
                "'timeout': '1h', 'data': [1, 9223372036854775808], 'queue': 'other'",
                "'timeout': '1h', 'data': [1, 9223372036854775808], 'alwaysNotify': true",
                "'timeout': '1h', 'data': [1, 9223372036854775808], 'retention': '1h'"
            })
    default void aKnownIdWithOtherFieldsIsRefused(String fields) {
        String id = fresh();
        api().post(OPERATIONS, "{'id': '%s', 'timeout': '1h', 'data': [1, 9223372036854775808]}", id)
                .is(201);

        api().post(OPERATIONS, "{'id': '%s', " + fields + "}", id).isProblem(422, "key-reused");
    }

    @Test
    default void aRepeatedCreateStillMatchesAfterAnExtension() {
        String request = json("{'id': '%s', 'timeout': '1h'}", fresh());
        Answer created = api().post(OPERATIONS, request).is(201);
        String extended = api().post(path(created) + "/extend", "{'timeout': '2h'}")
                .is(200)
                .text("deadline");

        api().post(OPERATIONS, request).is(200).has("{'deadline': '%s'}", extended);
    }

    @Test
    default void aDeadlineInThePastTimesOutAtOnce() {
        EventQueue queue = freshQueue();
        Answer created = queue.create("'deadline': '%s'", Instant.now().minusSeconds(60));

        api().get(path(created)).is(200).has("{'state': 'timed-out'}");
        assertThat(queue.next().get("type").asText()).isEqualTo("operation.timed-out");
    }

    @Test
    default void aReaderPastTheDeadlineNeverSeesPending() {
        Answer created = freshQueue().create("'timeout': '20ms'");
        Wait.untilPast(created.instant("deadline"));

        api().get(path(created)).is(200).has("{'state': 'timed-out', 'settledAt': '%s'}", created.text("deadline"));
    }

    @Test
    default void aWaitingReaderGetsTheOutcomeWhenItComes() throws IOException {
        String operation = path(pendingOperation());
        try (var reader = new RawHttp(api()).head("GET", operation + "?wait=60s", 0)) {
            api().get(operation + "?wait=50ms").is(200).has("{'state': 'pending'}");

            api().post(operation + "/complete", "{'result': 7}").is(200);

            assertTimeout(Duration.ofSeconds(30), reader::answer).is(200).has("{'state': 'completed', 'result': 7}");
        }
    }

    @Test
    default void aWaitingReaderHearsOfTheTimeoutAndNotBeforeTheDeadline() {
        Answer created = freshQueue().create("'timeout': '200ms'");

        api().get(path(created) + "?wait=60s").is(200).has("{'state': 'timed-out'}");

        Instant deadline = created.instant("deadline");
        assertThat(Instant.now()).isBetween(deadline, deadline.plusSeconds(30));
    }

    @Test
    default void anExtensionSetsTheDeadlineFromNowOrToAnInstant() {
        String extend = path(pendingOperation()) + "/extend";
        Instant later = Instant.now().plus(Duration.ofDays(3)).truncatedTo(ChronoUnit.SECONDS);

        answersWithInstant("deadline", Duration.ofHours(2), () -> api().post(extend, "{'timeout': '2h'}"));

        assertThat(api().post(extend, "{'deadline': '%s'}", later).is(200).instant("deadline"))
                .isEqualTo(later);
    }

    @Test
    default void theTimeoutComesAtTheDeadlineThatWasSetLast() {
        EventQueue queue = freshQueue();
        Answer extended = api().post(path(queue.create("'timeout': '1h'")) + "/extend", "{'timeout': '100ms'}");

        assertThat(instant(queue.next(), "/operation/settledAt"))
                .isEqualTo(extended.is(200).instant("deadline"));
    }

    @Test
    default void anUnknownOperationIsNotFound() {
        String operation = OPERATIONS + "/" + fresh();
        api().get(operation).isProblem(404, "not-found");
        api().post(operation + "/complete", "{'result': 1}").isProblem(404, "not-found");
        api().post(operation + "/fail", "{'error': 1}").isProblem(404, "not-found");
        api().post(operation + "/cancel").isProblem(404, "not-found");
        api().post(operation + "/extend", "{'timeout': '1h'}").isProblem(404, "not-found");
    }

    @Test
    default void pendingOperationsAreListedNearestDeadlineFirst() {
        EventQueue queue = EventQueue.fresh(tenant("operationlist"));
        for (int hours : List.of(3, 1, 5, 2, 4)) {
            queue.create("'id': 'in-%s', 'timeout': '%sh'", hours, hours);
        }
        queue.create("'id': 'overdue', 'deadline': '%s'", Instant.now().minusSeconds(1));
        queue.api().post(OPERATIONS + "/in-4/cancel").is(200);

        List<JsonNode> listed = queue.api().all(OPERATIONS + "?state=pending&limit=2", "operations");

        assertThat(each(listed, "/id")).containsExactly("in-1", "in-2", "in-3", "in-5");
    }

    @Test
    default void pagesHoldAHundredAndMissNoneOfThoseThatShareADeadline() {
        Api api = tenant("longlist");
        List<String> ids = EventQueue.fresh(api)
                .createMany(250, "'deadline': '%s'", Instant.now().plusSeconds(3600));

        assertThat(api.get(OPERATIONS + "?state=pending").list("operations")).hasSize(100);
        assertThat(each(api.all(OPERATIONS + "?state=pending", "operations"), "/id"))
                .containsExactlyInAnyOrderElementsOf(ids);
        assertThat(api.get(OPERATIONS + "?state=pending&limit=1000")
                        .lacks("next")
                        .list("operations"))
                .hasSize(250);
    }

    @Test
    default void aBatchAnswersEachOperationInOrderAndAFaultSpoilsOnlyItsOwn() {
        String known = fresh();
        String added = fresh();
        api().post(OPERATIONS, "{'id': '%s', 'timeout': '1h'}", known).is(201);

        List<JsonNode> results = api().post("/v1/batch/operations", """
                        {'operations': [
                          {'id': '%1$s', 'timeout': '1h'},
                          {'id': '%1$s', 'timeout': '2h'},
                          {'id': '%3$s', 'timeout': 30},
                          {'timeout': '1h'},
                          {'id': '%2$s', 'timeout': '1h'}]}
                        """, known, added, fresh())
                .is(200)
                .list("results");

        assertThat(each(results, "/status")).containsExactly("200", "422", "400", "400", "201");
        assertThat(results.get(0).at("/operation/id").asText()).isEqualTo(known);
        assertThat(results.get(1).at("/problem/type").asText()).isEqualTo("urn:oncegate:key-reused");
        assertThat(results.get(2).at("/problem/detail").asText()).contains("timeout");
        assertThat(results.get(3).at("/problem/detail").asText()).contains("id");
        api().get(OPERATIONS + "/" + added).is(200).has("{'state': 'pending'}");
    }

    @Test
    default void anIdThatIsTwiceInABatchIsCreatedOnce() {
        String operation = json("{'id': '%s', 'timeout': '1h'}", fresh());
        Answer batch = api().post("/v1/batch/operations", "{'operations': [%s, %s]}", operation, operation);
        assertThat(each(batch.is(200).list("results"), "/status")).containsExactlyInAnyOrder("201", "200");
    }
}
