package io.oncegate.service;

import static io.oncegate.testing.Api.fresh;
import static io.oncegate.testing.EventQueue.callback;
import static io.oncegate.testing.EventQueue.path;
import static io.oncegate.testing.Json.each;
import static io.oncegate.testing.Json.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertTimeout;

import com.fasterxml.jackson.databind.JsonNode;
import io.oncegate.testing.Answer;
import io.oncegate.testing.Api;
import io.oncegate.testing.EventQueue;
import io.oncegate.testing.RawHttp;
import io.oncegate.testing.Service;
import io.oncegate.testing.StoreUnderTest;
import io.oncegate.testing.Stores;
import io.oncegate.testing.Together;
import io.oncegate.testing.Wait;
import io.oncegate.testing.WebhookReceiver;
import io.oncegate.testing.WebhookReceiver.Delivery;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** Instances on one store behave as one. */
@Execution(ExecutionMode.CONCURRENT)
@ParameterizedClass(name = "{0}")
@MethodSource("onEveryServer")
class SharedStoreIT {
    record Instances(StoreUnderTest store, WebhookReceiver webhooks, List<Service> services) implements AutoCloseable {
        static Instances start(StoreUnderTest store) {
            var webhooks = WebhookReceiver.start();
            return new Instances(
                    store,
                    webhooks,
                    Together.run(
                            3,
                            i -> Service.on(store).pushing("pushed", webhooks).start()));
        }

        @Override
        public void close() {
            services.forEach(Service::close);
            webhooks.close();
            store.close();
        }

        @Override
        public String toString() {
            return store.toString();
        }
    }

    private final Instances instances;
    private final String lock = "/v1/locks/" + fresh();
    private final String claim = "/v1/claims/" + fresh();
    private final EventQueue queue;

    SharedStoreIT(Instances instances) {
        this.instances = instances;
        queue = EventQueue.fresh(instance(0));
    }

    static Stream<Instances> onEveryServer() {
        return Stores.servers().map(Instances::start);
    }

    private Api instance(int any) {
        return instances.services().get(any % 3).api();
    }

    @Test
    void ofSixtyFourSubmitsAtOnceOneRuns() {
        List<Answer> answers = Together.run(64, i -> instance(i).post(lock, "{'expire': '1h'}"));

        assertThat(answers)
                .filteredOn(answer -> answer.status() != 201)
                .hasSize(63)
                .allSatisfy(answer -> answer.isProblem(409, "duplicate-submit"));
    }

    @Test
    void ofSixtyFourClaimsAtOnceOneRunsAndAllGetItsResult() {
        var runs = new AtomicInteger();

        List<Answer> answers = Together.run(64, i -> {
            Answer answer = instance(i).post(claim, "{'lease': '1h', 'wait': '60s'}");
            if (answer.status() != 201) {
                return answer;
            }
            return instance(i + 1)
                    .post(
                            claim + "/complete",
                            "{'token': '%s', 'result': %s}",
                            answer.text("token"),
                            runs.incrementAndGet());
        });

        assertThat(runs).hasValue(1);
        answers.forEach(answer -> answer.is(200).has("{'result': 1}"));
    }

    @Test
    void anExpiredHolderCannotReleaseTheLockThatAnotherInstanceGranted() {
        Answer first = instance(0).post(lock, "{'expire': '20ms'}").is(201);
        Wait.untilPast(first.instant("expiresAt"));
        instance(1).post(lock, "{'expire': '1h'}").is(201);

        instance(0)
                .post(lock + "/release", "{'token': '%s'}", first.text("token"))
                .isProblem(409, "not-holder");

        instance(2).post(lock).isProblem(409, "duplicate-submit");
    }

    @Test
    void aHolderWhoWasTakenOverOnAnotherInstanceCannotComplete() {
        Answer first = instance(0).post(claim, "{'lease': '1ms'}").is(201);
        Wait.untilPast(first.instant("leaseEndsAt"));
        instance(1).post(claim, "{'takeover': true}").is(201);

        instance(0)
                .post(claim + "/complete", "{'token': '%s'}", first.text("token"))
                .isProblem(409, "not-holder");
    }

    @Test
    void workThatIsRenewedThroughThreeLeasesRunsOnce() {
        Answer started = instance(0).post(claim, "{'lease': '500ms'}").is(201);
        String token = json("{'token': '%s'}", started.text("token"));
        Instant workEnds = started.instant("leaseEndsAt").plusSeconds(1);

        Wait.until("the work is done", () -> {
            Instant leaseEnd = instance(0).post(claim + "/renew", token).is(200).instant("leaseEndsAt");
            Answer retry = instance(1).post(claim).is(409);
            // A stalled machine can miss a renewal, and then the claim is rightly unknown.
            if (Instant.now().isBefore(leaseEnd)) {
                retry.isProblem(409, "in-progress");
            }
            return Instant.now().isAfter(workEnds);
        });

        instance(0).post(claim + "/complete", token).is(200).has("{'attempt': 1}");
    }

    @Test
    void aClientThatHungUpOnItsClaimGetsItBackWithItsToken() throws IOException {
        String request = json("{'token': '%s', 'lease': '1h'}", fresh());
        try (var http = new RawHttp(instance(0))) {
            http.post(claim, request);
            Wait.until(() -> instance(1).get(claim), answer -> answer.status() == 200);
        }

        instance(1).post(claim, request).is(201).has("{'attempt': 1}");
        instance(2).post(claim).isProblem(409, "in-progress");
    }

    @Test
    void aWaiterWhoHungUpDoesNotTakeTheReleasedKey() throws IOException {
        String token = instance(0).post(claim, "{'lease': '1h'}").is(201).text("token");
        try (var http = new RawHttp(instance(1))) {
            http.post(claim, "{'wait': '60s', 'lease': '1h'}");
            instance(1).post(claim, "{'wait': '200ms'}").isProblem(409, "in-progress");
        }
        instance(1).post(claim, "{'wait': '500ms'}").isProblem(409, "in-progress");

        instance(0).post(claim + "/release", "{'token': '%s'}", token).is(204);

        Wait.untilPast(Instant.now().plusMillis(300));
        instance(2).post(claim, "{'wait': '30s'}").is(201);
    }

    @Test
    void waitersAreWokenByWhatAnotherInstanceDid() throws IOException {
        Answer created = queue.create("'timeout': '1h'");
        try (var reader = new RawHttp(instance(1)).head("GET", path(created) + "?wait=60s", 0);
                var receiver = new RawHttp(instance(1)).post(queue.path() + "/receive", "{'wait': '60s'}")) {
            instance(1).get(path(created) + "?wait=200ms").is(200).has("{'state': 'pending'}");

            instance(2).post(callback(created), "7").is(200);

            assertTimeout(Duration.ofSeconds(30), reader::answer).has("{'state': 'completed', 'result': 7}");
            assertThat(assertTimeout(Duration.ofSeconds(30), receiver::answer).list("events"))
                    .hasSize(1);
        }
    }

    @Test
    void aShortTimeoutIsNotHeldUpByALongOneThatCameFirst() {
        queue.create("'timeout': '50s'");
        Answer brief = queue.via(instance(1)).create("'timeout': '1s'");

        JsonNode event = queue.next();

        Instant deadline = brief.instant("deadline");
        assertThat(Instant.now()).isBetween(deadline, deadline.plusSeconds(25));
        assertThat(event.at("/operation/id").asText()).isEqualTo(brief.text("id"));
    }

    @Test
    void completionsThatRaceTheirDeadlinesHaveOneOutcomeEachWhichIsWhatTheCompleterWasTold() {
        var told = new ConcurrentHashMap<String, List<String>>();
        Together.run(10, client -> {
            for (int i = 0; i < 100; i++) {
                // The timeouts lie on both sides of the time that a call takes.
                String timeout = i == 0 ? "1h" : (1 + i * i / 100) + "ms";
                Answer created = queue.via(instance(i)).create("'timeout': '%s', 'alwaysNotify': true", timeout);
                told.put(
                        created.text("id"),
                        eventsPromisedBy(instance(i + 1).post(path(created) + "/complete", "{'result': 1}")));
            }
            return client;
        });

        var reported = new HashMap<String, List<String>>();
        for (JsonNode event :
                queue.drain(told.values().stream().mapToInt(List::size).sum())) {
            List<String> types =
                    reported.computeIfAbsent(event.at("/operation/id").asText(), id -> new ArrayList<>());
            types.add(event.get("type").asText());
            assertThat("operation." + event.at("/operation/state").asText()).isEqualTo(types.get(0));
        }

        assertThat(reported).hasSize(1000).isEqualTo(told);
        assertThat(Set.copyOf(told.values())).as("both sides won races").hasSize(2);
        assertThat(queue.waiting()).isEmpty();
    }

    private static List<String> eventsPromisedBy(Answer completion) {
        if (completion.status() == 200) {
            return List.of("operation.completed");
        }
        assertThat(completion.isProblem(409, "already-settled").text("operation/state"))
                .isEqualTo("timed-out");
        return List.of("operation.timed-out", "operation.late-result");
    }

    @Test
    void receiversOnAllInstancesGetEachEventOnce() {
        List<String> ids = queue.createMany(300, "'timeout': '100ms'");
        var received = new ConcurrentLinkedQueue<String>();

        Wait.until("all events are received", () -> {
            Together.run(6, i -> queue.via(instance(i)).receive("'max': 20, 'lease': '1h'"))
                    .forEach(events -> received.addAll(each(events, "/operation/id")));
            return received.size() >= ids.size();
        });

        assertThat(received).containsExactlyInAnyOrderElementsOf(ids);
    }

    @Test
    void eachEventIsPushedUnderOneIdThoughAllInstancesPush() {
        var pushed = new EventQueue(instance(0), "pushed");
        List<String> ids = pushed.createMany(100, "'timeout': '100ms'");

        Wait.until(() -> instances.webhooks().at("/pushed"), all -> all.size() >= ids.size());
        Wait.until(pushed::waiting, List::isEmpty);

        List<Delivery> deliveries = instances.webhooks().at("/pushed");
        assertThat(deliveries).extracting(Delivery::operationId).containsExactlyInAnyOrderElementsOf(ids);
        assertThat(deliveries)
                .extracting(delivery -> delivery.header("webhook-id"))
                .doesNotHaveDuplicates();
    }

    @Test
    void aDeploymentInAnotherNamespaceSharesNothing() {
        instance(0).post(lock, "{'expire': '1h'}").is(201);
        Answer created = queue.create("'timeout': '1h'");

        try (var other = Service.on(instances.store())
                .set("oncegate.namespace", "staging")
                .start()) {
            other.api().post(lock).is(201);
            other.api().get(path(created)).isProblem(404, "not-found");
            other.api().post(callback(created), "1").isProblem(404, "not-found");
        }
    }
}
