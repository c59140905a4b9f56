package io.oncegate.api;

import static io.oncegate.testing.Api.fresh;
import static io.oncegate.testing.EventQueue.callback;
import static io.oncegate.testing.EventQueue.path;
import static io.oncegate.testing.Json.each;
import static org.assertj.core.api.Assertions.assertThat;
import static org.hamcrest.Matchers.equalTo;

import com.fasterxml.jackson.databind.JsonNode;
import io.oncegate.testing.Answer;
import io.oncegate.testing.EventQueue;
import io.oncegate.testing.Together;
import io.oncegate.testing.Wait;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** How operations end, and results that come too late or too early. */
interface OutcomeTests extends Fixture {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "/complete | {'result': {'paid': 5}} | completed",
                "/fail     | {'error': 'declined'}   | failed",
                "/cancel   | {}                      | cancelled"
            })
    default void anOperationSettlesAndAnExactRepeatGetsTheSameAnswer(String action, String body, String state) {
        String operation = path(pendingOperation());

        Answer settled = answersWithInstant("settledAt", Duration.ZERO, () -> api().post(operation + action, body));

        settled.is(200).has(body).has("{'state': '%s', 'lateResults': []}", state);
        assertThat(api().post(operation + action, body).is(200).body()).isEqualTo(settled.body());
        assertThat(api().get(operation).body()).isEqualTo(settled.body());
    }

    @ParameterizedTest
    @CsvSource({
        "/complete, completed, /fail",
        "/complete, completed, /cancel",
        "/fail, failed, /complete",
        "/fail, failed, /cancel",
        "/cancel, cancelled, /complete",
        "/cancel, cancelled, /fail"
    })
    default void theFirstOutcomeStands(String first, String state, String second) {
        String operation = path(pendingOperation());
        api().post(operation + first).is(200);

        Answer refusal = api().post(operation + second).isProblem(409, "already-settled");

        assertThat(refusal.text("operation/state")).isEqualTo(state);
        api().get(operation).has("{'state': '%s'}", state);
    }

    @Test
    default void aTimedOutOperationCannotBeExtendedFailedOrCancelled() {
        Answer created = freshQueue().create("'timeout': '1ms'");
        Wait.untilPast(created.instant("deadline"));

        api().post(path(created) + "/extend", "{'timeout': '1h'}").isProblem(409, "already-settled");
        api().post(path(created) + "/fail", "{'error': 'late'}").isProblem(409, "already-settled");
        api().post(path(created) + "/cancel").isProblem(409, "already-settled");

        api().get(path(created))
                .has("{'state': 'timed-out', 'lateResults': []}")
                .lacks("error");
    }

    @Test
    default void ofManyOutcomesAtOnceOneWins() {
        String operation = path(pendingOperation());

        List<Answer> answers = Together.run(10, i -> api().post(operation + "/complete", "{'result': %s}", i));

        assertThat(answers).extracting(Answer::status).containsOnly(200, 409).containsOnlyOnce(200);
        Answer read = api().get(operation);
        answers.get(read.json().get("result").intValue()).is(200);
        assertThat(each(read.list("lateResults"), "/result")).hasSize(9).doesNotHaveDuplicates();
    }

    @Test
    default void aResultAfterAFailureIsKeptAndReported() {
        EventQueue queue = freshQueue();
        String operation = path(queue.create("'timeout': '1h'"));
        Instant failed =
                api().post(operation + "/fail", "{'error': 'closed'}").is(200).instant("settledAt");

        api().post(operation + "/complete", "{'result': 'paid'}").isProblem(409, "already-settled");

        Answer read = api().get(operation)
                .has("{'state': 'failed', 'error': 'closed'}")
                .lacks("result");
        assertThat(each(read.list("lateResults"), "/result")).containsExactly("paid");
        assertThat(read.instant("lateResults/0/receivedAt")).isBetween(failed, Instant.now());
        assertThat(queue.next().get("type").asText()).isEqualTo("operation.late-result");
    }

    @Test
    default void aSecondDifferentResultIsKeptOnceHoweverOftenItComes() {
        EventQueue queue = freshQueue();
        String operation = path(queue.create("'timeout': '1h'"));
        api().post(operation + "/complete", "{'result': 'first'}").is(200);

        api().post(operation + "/complete", "{'result': 'second'}").isProblem(409, "already-settled");
        api().post(operation + "/complete", "{'result': 'second'}").isProblem(409, "already-settled");

        assertThat(each(api().get(operation).has("{'result': 'first'}").list("lateResults"), "/result"))
                .containsExactly("second");
        queue.ack(queue.next());
        assertThat(queue.waiting()).isEmpty();
    }

    @Test
    default void aCompletionWithoutAResultCountsAsNull() {
        String operation = path(pendingOperation());
        api().post(operation + "/complete").is(200).has("{'result': null}");
        api().post(operation + "/complete", "{'result': null}").is(200).has("{'lateResults': []}");

        String cancelled = path(pendingOperation());
        api().post(cancelled + "/cancel").is(200);
        api().post(cancelled + "/complete").isProblem(409, "already-settled");
        assertThat(each(api().get(cancelled).list("lateResults"), "/result")).containsExactly("null");
    }

    @Test
    default void anEleventhLateResultIsRefusedByEitherWay() {
        Answer created = pendingOperation();
        api().post(path(created) + "/cancel").is(200);
        for (int i = 1; i <= 10; i++) {
            api().post(path(created) + "/complete", "{'result': %s}", i).isProblem(409, "already-settled");
        }

        api().post(path(created) + "/complete", "{'result': 11}").isProblem(413, "too-large");
        anonymous().post(callback(created), "11").isProblem(413, "too-large");

        anonymous().post(callback(created), "10").is(200);
        assertThat(api().get(path(created)).list("lateResults")).hasSize(10);
    }

    @ParameterizedTest
    @CsvSource({"/complete, result, completed", "/fail, error, failed"})
    default void aHeldOutcomeSettlesTheOperationOnceItIsCreated(String action, String field, String state) {
        String id = fresh();
        EventQueue queue = freshQueue();
        api().post("/v1/operations/" + id + action, "{'%s': 'early', 'hold': '1h'}", field)
                .is(202)
                .has("{'id': '%s', 'state': 'held'}", id);
        api().get("/v1/operations/" + id).isProblem(404, "not-found");

        queue.create("'id': '%s', 'timeout': '1h'", id).has("{'state': '%s', '%s': 'early'}", state, field);

        assertThat(queue.next().get("type").asText()).isEqualTo("operation." + state);
    }

    @Test
    default void aSecondDifferentHeldResultBecomesALateOne() {
        String id = fresh();
        EventQueue queue = freshQueue();
        for (String result : List.of("first", "first", "second")) {
            api().post("/v1/operations/" + id + "/complete", "{'result': '%s', 'hold': '1h'}", result)
                    .is(202);
        }

        Answer created = queue.create("'id': '%s', 'timeout': '1h'", id).has("{'result': 'first'}");

        assertThat(each(created.list("lateResults"), "/result")).containsExactly("second");
        assertThat(each(queue.drain(2), "/type")).containsExactly("operation.completed", "operation.late-result");
    }

    @Test
    default void aHeldResultLapsesWithItsHold() {
        String id = fresh();
        api().post("/v1/operations/" + id + "/complete", "{'result': 1, 'hold': '20ms'}")
                .is(202);
        Wait.untilPast(Instant.now().plusMillis(20));

        freshQueue().create("'id': '%s', 'timeout': '1h'", id).has("{'state': 'pending'}");
    }

    @Test
    default void aHoldMakesNoDifferenceToAnOperationThatExists() {
        api().given()
                .body(Map.of("result", 1, "hold", "1h"))
                .post(path(pendingOperation()) + "/complete")
                .then()
                .statusCode(200)
                .body("state", equalTo("completed"));
    }

    @Test
    default void anOperationsRetentionStartsOnceItsEventsAreAcknowledged() {
        EventQueue queue = freshQueue();
        String operation = path(queue.create("'timeout': '1ms', 'retention': '200ms'"));
        JsonNode event = queue.next();
        Wait.untilPast(Instant.now().plusMillis(200));
        api().get(operation).is(200);
        Instant acknowledging = Instant.now();

        queue.ack(event);

        Wait.until(() -> api().get(operation), answer -> answer.status() == 404);
        assertThat(Instant.now()).isAfterOrEqualTo(acknowledging.plusMillis(199));
    }
}
