package io.oncegate.api;

import static io.oncegate.testing.EventQueue.callback;
import static io.oncegate.testing.EventQueue.path;
import static io.oncegate.testing.Json.each;
import static io.oncegate.testing.Json.instant;
import static org.assertj.core.api.Assertions.assertThat;
import static org.hamcrest.Matchers.equalTo;

import com.fasterxml.jackson.databind.JsonNode;
import io.oncegate.testing.Answer;
import io.oncegate.testing.EventQueue;
import io.oncegate.testing.Json;
import io.oncegate.testing.RawHttp;
import io.oncegate.testing.Together;
import io.oncegate.testing.Wait;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Queues that are pulled. */
interface EventTests extends Fixture {
    @Test
    default void aTimeoutQueuesAnEventAndNeverBeforeItsDeadline() {
        EventQueue queue = freshQueue();
        Answer created = queue.create("'timeout': '200ms', 'data': {'order': 1}");

        JsonNode event = queue.next();

        Instant deadline = created.instant("deadline");
        assertThat(Instant.now()).isBetween(deadline, deadline.plusSeconds(30));
        assertThat(event.get("id").asText()).isNotBlank();
        assertThat(event.get("type").asText()).isEqualTo("operation.timed-out");
        assertThat(event.get("attempt").intValue()).isEqualTo(1);
        assertThat(instant(event, "/timestamp")).isBetween(deadline, Instant.now());
        assertThat(event.get("operation")).isEqualTo(api().get(path(created)).json());
    }

    @ParameterizedTest
    @CsvSource({"/complete, completed", "/fail, failed", "/cancel, cancelled"})
    default void whatTheCallerDidItselfIsReportedOnlyWithAlwaysNotify(String action, String state) {
        EventQueue queue = freshQueue();
        api().post(path(queue.create("'timeout': '1h'")) + action).is(200);
        assertThat(queue.waiting()).isEmpty();

        api().post(path(queue.create("'timeout': '1h', 'alwaysNotify': true")) + action)
                .is(200);

        assertThat(queue.next().get("type").asText()).isEqualTo("operation." + state);
    }

    @Test
    default void anEmptyQueueAnswersAtOnceOrWhenTheWaitRunsOut() {
        EventQueue queue = freshQueue();
        api().given().post(queue.path() + "/receive").then().statusCode(200).body("events", equalTo(List.of()));
        Instant asked = Instant.now();

        assertThat(queue.receive("'wait': '300ms'")).isEmpty();

        assertThat(Instant.now()).isAfterOrEqualTo(asked.plusMillis(299));
    }

    @Test
    default void aReceivedEventIsHiddenFromOtherReceivers() {
        EventQueue queue = freshQueue();
        queue.create("'timeout': '1ms'");
        assertThat(queue.receive("'wait': '60s'")).hasSize(1);

        assertThat(queue.receive("'wait': '150ms'")).isEmpty();
    }

    @Test
    default void anEventWhoseReceiverDiedComesAgainAfterTheLeaseWithTheSameId() {
        EventQueue queue = freshQueue();
        queue.create("'timeout': '1ms'");
        Instant asked = Instant.now();
        JsonNode first = queue.receive("'wait': '60s', 'lease': '300ms'").get(0);

        JsonNode second = queue.next();

        assertThat(Instant.now()).isAfterOrEqualTo(asked.plusMillis(299));
        assertThat(second.get("id")).isEqualTo(first.get("id"));
        assertThat(second.get("attempt").intValue()).isEqualTo(2);
    }

    @Test
    default void anAcknowledgementCountsAfterTheLeaseAndIsHarmlessWhenRepeated() {
        EventQueue queue = freshQueue();
        queue.create("'timeout': '1ms'");
        List<JsonNode> events = queue.receive("'wait': '60s', 'lease': '1ms'");
        Wait.untilPast(Instant.now());

        queue.ack(events);
        queue.ack(events);

        assertThat(events).hasSize(1);
        assertThat(queue.waiting()).isEmpty();
        assertThat(queue.receive("")).isEmpty();
    }

    @Test
    default void acknowledgingAnIdThatNamesNoEventChangesNothing() {
        EventQueue queue = freshQueue();
        queue.create("'timeout': '1ms'");
        queue.next();

        api().post(queue.path() + "/ack", "{'events': ['no-such-event']}").is(204);

        assertThat(queue.waiting()).hasSize(1);
    }

    @Test
    default void anOperationsNextEventFollowsTheAcknowledgementOfTheOneBefore() {
        EventQueue queue = freshQueue();
        Answer created = queue.create("'timeout': '1ms'");
        JsonNode timeout = queue.next();

        anonymous().post(callback(created), "'paid'").is(200);

        assertThat(queue.receive("'wait': '150ms'")).isEmpty();
        queue.ack(timeout);
        JsonNode late = queue.next();
        assertThat(late.get("type").asText()).isEqualTo("operation.late-result");
        assertThat(late.get("attempt").intValue()).isEqualTo(1);
        assertThat(late.get("id")).isNotEqualTo(timeout.get("id"));
        queue.ack(timeout);
        assertThat(each(queue.waiting(), "/id")).containsExactly(late.get("id").asText());
    }

    @Test
    default void anEventShowsItsOperationAsItStandsAtDelivery() {
        EventQueue queue = freshQueue();
        Answer created = queue.create("'timeout': '1ms'");
        Wait.untilPast(created.instant("deadline"));
        anonymous().post(callback(created), "'paid'").is(200);

        JsonNode event = queue.next();

        assertThat(event.get("type").asText()).isEqualTo("operation.timed-out");
        assertThat(event.at("/operation/lateResults/0/result").asText()).isEqualTo("paid");
    }

    @Test
    default void anOldAcknowledgementLeavesTheEventOfANewOperationWithTheSameId() {
        EventQueue queue = freshQueue();
        Answer old = queue.create("'timeout': '1ms', 'retention': '1ms'");
        List<JsonNode> oldEvents = queue.drain(1);
        Wait.until(() -> api().get(path(old)), answer -> answer.status() == 404);
        queue.create("'id': '%s', 'timeout': '1ms', 'retention': '1ms'", old.text("id"));
        String newEvent = queue.next().get("id").asText();

        queue.ack(oldEvents);

        assertThat(each(queue.waiting(), "/id")).containsExactly(newEvent);
    }

    @Test
    default void aReceiverGetsAHundredEventsUnlessItAsksForAnotherNumber() {
        EventQueue queue = freshQueue();
        queue.createMany(110, "'timeout': '1ms'");
        Wait.until(queue::depth, depth -> depth == 110);

        assertThat(queue.receive("'lease': '1h'")).hasSize(100);
        assertThat(queue.receive("'lease': '1h', 'max': 3")).hasSize(3);
        assertThat(queue.receive("'lease': '1h', 'max': 1000")).hasSize(7);
    }

    @Test
    default void receiversAtOnceShareTheEventsAndGetNoneTwice() {
        EventQueue queue = freshQueue();
        List<String> ids = queue.createMany(60, "'timeout': '1ms'");
        var received = new ConcurrentLinkedQueue<String>();

        Wait.until("all events are received", () -> {
            Together.run(6, i -> queue.receive("'max': 10, 'lease': '1h'"))
                    .forEach(events -> received.addAll(each(events, "/operation/id")));
            return received.size() >= ids.size();
        });

        assertThat(received).containsExactlyInAnyOrderElementsOf(ids);
    }

    @Test
    default void depthCountsOperationsWithAnEventWaiting() {
        EventQueue queue = freshQueue();
        queue.create("'timeout': '1h'");
        String twice = callback(queue.create("'timeout': '1h'"));
        anonymous().post(twice, "1").is(200);
        anonymous().post(twice, "2").is(200);
        anonymous().post(callback(queue.create("'timeout': '1h'")), "1").is(200);

        Wait.until(queue::depth, depth -> depth > 0);
        assertThat(queue.depth()).isEqualTo(2);

        queue.drain(3);
        assertThat(queue.depth()).isZero();
    }

    @Test
    default void listingAQueuePagesThroughItsEventsAndTakesNone() {
        EventQueue queue = freshQueue();
        List<String> ids = queue.createMany(5, "'timeout': '1ms'");
        Wait.until(queue::depth, depth -> depth == 5);

        List<JsonNode> listed = api().all(queue.path() + "?limit=2", "events");

        assertThat(each(listed, "/operation/id")).containsExactlyInAnyOrderElementsOf(ids);
        assertThat(api().get(queue.path() + "?limit=2").list("events")).hasSizeBetween(1, 2);
        List<JsonNode> received = queue.receive("");
        assertThat(each(received, "/id")).containsExactlyInAnyOrderElementsOf(each(listed, "/id"));
        assertThat(each(received, "/attempt")).containsOnly("1");
    }

    @Test
    default void redeliveringMakesLeasedEventsDueNow() {
        EventQueue queue = freshQueue();
        queue.create("'timeout': '1ms'");
        JsonNode leased = queue.next();

        api().given().post(queue.path() + "/redeliver").then().statusCode(202);

        assertThat(queue.next().get("id")).isEqualTo(leased.get("id"));
    }

    @Test
    default void aDoubleClickOnRedeliverIsRefusedForThatTenantAndQueueOnly() {
        String redeliver = freshQueue().path() + "/redeliver";
        api().post(redeliver).is(202);

        // On a stalled machine the lock may lapse between two calls; the later of them then takes it anew.
        Answer refusal = Wait.until(() -> api().post(redeliver), answer -> answer.status() != 202);

        refusal.isProblem(409, "duplicate-submit").has("{'code': -980}");
        assertThat(refusal.header("Retry-After")).isNull();
        tenant("acme").post(redeliver).is(202);
        api().post(freshQueue().path() + "/redeliver").is(202);
    }

    @Test
    default void receiversThatWaitShareABurstWithinTheirLimitsAndOtherQueuesGetTheirs() throws IOException {
        EventQueue queue = freshQueue();
        EventQueue other = freshQueue();
        List<JsonNode> events = new ArrayList<>();
        List<String> ids = new ArrayList<>();
        List<String> otherIds = new ArrayList<>();
        try (var first = new RawHttp(api());
                var second = new RawHttp(api())) {
            for (RawHttp receiver : List.of(first, second)) {
                receiver.post(queue.path() + "/receive", "{'wait': '60s', 'max': 3, 'lease': '1h'}");
            }
            Instant deadline = Instant.now().plusSeconds(1);
            for (int round = 0; round < 3; round++) {
                ids.addAll(queue.createMany(4, "'deadline': '%s'", deadline.plusMillis(round)));
                otherIds.addAll(other.createMany(2, "'deadline': '%s'", deadline.plusMillis(round + 1)));
            }
            for (RawHttp receiver : List.of(first, second)) {
                List<JsonNode> taken = receiver.answer().is(200).list("events");
                assertThat(taken).hasSizeBetween(1, 3);
                events.addAll(taken);
            }
        }
        events.addAll(queue.drain(ids.size() - events.size()));

        assertThat(Json.each(events, "/operation/id")).containsExactlyInAnyOrderElementsOf(ids);
        assertThat(Json.each(events, "/attempt")).containsOnly("1");
        assertThat(Json.each(events, "/operation/state")).containsOnly("timed-out");
        assertThat(queue.waiting())
                .as("what the two took and did not acknowledge")
                .hasSizeBetween(2, 6);
        assertThat(Json.each(other.drain(6), "/operation/id")).containsExactlyInAnyOrderElementsOf(otherIds);
    }
}
