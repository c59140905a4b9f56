package io.oncegate.api;

import static io.oncegate.testing.Api.fresh;
import static org.assertj.core.api.Assertions.assertThat;
import static org.hamcrest.Matchers.equalTo;
import static org.hamcrest.Matchers.notNullValue;
import static org.junit.jupiter.api.Assertions.assertTimeout;

import io.oncegate.testing.Answer;
import io.oncegate.testing.RawHttp;
import io.oncegate.testing.Together;
import io.oncegate.testing.Wait;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

interface ClaimTests extends Fixture {
    private String claim() {
        return "/v1/claims/" + fresh();
    }

    private String start(String claim) {
        return api().post(claim, "{'lease': '1h'}").is(201).text("token");
    }

    @Test
    default void theFirstClaimOfAKeyIsToldToDoTheWork() {
        String key = fresh();
        api().given()
                .post("/v1/claims/{key}", key)
                .then()
                .statusCode(201)
                .body("key", equalTo(key))
                .body("state", equalTo("started"))
                .body("attempt", equalTo(1))
                .body("token", notNullValue());
    }

    @Test
    default void aLeaseLastsThirtySecondsUnlessToldOtherwise() {
        answersWithInstant("leaseEndsAt", Duration.ofSeconds(30), () -> api().post(claim()));
        answersWithInstant("leaseEndsAt", Duration.ofMinutes(5), () -> api().post(claim(), "{'lease': '5m'}"));
    }

    @Test
    default void aDuplicateOfRunningWorkIsToldToComeBack() {
        String claim = claim();
        start(claim);

        Answer duplicate = api().post(claim).isProblem(409, "in-progress");

        assertThat(duplicate.header("Retry-After")).matches("[1-9]\\d*");
        api().post(claim, "{'takeover': true}").isProblem(409, "in-progress");
    }

    @Test
    default void aDuplicateOfCompletedWorkGetsItsResult() {
        String key = fresh();
        String claim = "/v1/claims/" + key;
        api().post(claim + "/complete", "{'token': '%s', 'result': {'paid': 5}}", start(claim))
                .is(200)
                .has("{'key': '%s', 'state': 'completed'}", key);

        api().post(claim)
                .is(200)
                .has("{'key': '%s', 'state': 'completed', 'result': {'paid': 5}}", key)
                .lacks("token");
    }

    @Test
    default void aClaimCompletedWithoutAResultReplaysNull() {
        String claim = claim();
        api().post(claim + "/complete", "{'token': '%s'}", start(claim)).is(200);
        api().post(claim).is(200).has("{'state': 'completed', 'result': null}");
    }

    @Test
    default void aCompletedClaimIsFinal() {
        String claim = claim();
        String token = start(claim);
        api().post(claim + "/complete", "{'token': '%s', 'result': 1}", token).is(200);
        String completed = api().get(claim).is(200).body();

        api().post(claim + "/complete", "{'token': '%s', 'result': 2}", token)
                .is(200)
                .has("{'result': 1}");
        api().post(claim + "/release", "{'token': '%s'}", token).isProblem(409, "not-holder");
        api().post(claim + "/renew", "{'token': '%s'}", token).is(200).has("{'state': 'completed'}");
        api().post(claim + "/resolve", "{'done': false}").isProblem(409, "wrong-state");
        api().post(claim, "{'takeover': true}").is(200).has("{'result': 1}");

        assertThat(api().get(claim).body()).isEqualTo(completed);
    }

    @Test
    default void aKeyWithAnotherFingerprintIsRefusedWhileRunningAndAfter() {
        String claim = claim();
        String token =
                api().post(claim, "{'fingerprint': 'a', 'lease': '1h'}").is(201).text("token");
        api().post(claim, "{'fingerprint': 'b'}").isProblem(422, "key-reused");
        api().post(claim + "/complete", "{'token': '%s', 'result': 'the-receipt'}", token)
                .is(200);

        Answer refusal = api().post(claim, "{'fingerprint': 'A'}").isProblem(422, "key-reused");

        assertThat(refusal.body()).doesNotContain("the-receipt");
        api().post(claim, "{'fingerprint': 'a'}").is(200);
    }

    @Test
    default void anAbsentFingerprintMatchesOnlyAnAbsentOne() {
        String without = claim();
        start(without);
        api().post(without, "{'fingerprint': 'a'}").isProblem(422, "key-reused");

        String with = claim();
        api().post(with, "{'fingerprint': 'a'}").is(201);
        api().post(with).isProblem(422, "key-reused");
    }

    @Test
    default void aReleasedKeyIsFree() {
        String claim = claim();
        api().post(claim + "/release", "{'token': '%s'}", start(claim)).is(204);

        api().get(claim).isProblem(404, "not-found");
        api().post(claim, "{'fingerprint': 'corrected'}").is(201);
    }

    @ParameterizedTest
    @ValueSource(strings = {"/complete", "/renew", "/release"})
    default void onlyTheHolderMayActOnAClaim(String action) {
        String claim = claim();
        api().post(claim + action, "{'token': '%s'}", fresh()).isProblem(409, "not-holder");
        start(claim);

        api().post(claim + action, "{'token': '%s'}", fresh()).isProblem(409, "not-holder");

        api().get(claim).is(200).has("{'state': 'started'}");
    }

    @Test
    default void anAbsentClaimIsNotFoundByCallsWithoutAToken() {
        api().get(claim()).isProblem(404, "not-found");
        api().delete(claim()).isProblem(404, "not-found");
        api().post(claim() + "/resolve", "{'done': true}").isProblem(404, "not-found");
    }

    @Test
    default void renewingMovesTheLeasesEndByTheGivenLeaseOrTheClaimsOwn() {
        String claim = claim();
        String token = start(claim);
        String renew = claim + "/renew";

        answersWithInstant("leaseEndsAt", Duration.ofHours(1), () -> api().post(renew, "{'token': '%s'}", token));
        answersWithInstant(
                        "leaseEndsAt",
                        Duration.ofHours(2),
                        () -> api().post(renew, "{'token': '%s', 'lease': '2h'}", token))
                .is(200)
                .has("{'state': 'started', 'attempt': 1}");
    }

    @Test
    default void readingAClaimShowsWhenItStartedAndNeverItsToken() {
        String claim = claim();
        Answer started = api().post(claim, "{'lease': '1h'}").is(201);

        Answer read = api().get(claim)
                .is(200)
                .has("{'state': 'started', 'attempt': 1}")
                .lacks("token");

        assertThat(read.instant("startedAt").plus(Duration.ofHours(1))).isEqualTo(started.instant("leaseEndsAt"));
        assertThat(read.body()).doesNotContain(started.text("token"));
    }

    @Test
    default void aClaimRepeatedWithItsOwnTokenGetsTheSameAnswer() {
        String claim = claim();
        String token = fresh();
        String request = "{'lease': '1h', 'token': '%s'}";
        Answer first = api().post(claim, request, token).is(201).has("{'token': '%s'}", token);

        assertThat(api().post(claim, request, token).is(201).body()).isEqualTo(first.body());
        api().post(claim, request, fresh()).isProblem(409, "in-progress");
    }

    @Test
    default void onlyACompletedClaimCanBeForgotten() {
        String claim = claim();
        String token = start(claim);
        api().delete(claim).isProblem(409, "wrong-state");
        api().post(claim + "/complete", "{'token': '%s'}", token).is(200);

        api().given().delete(claim).then().statusCode(204);

        api().post(claim).is(201).has("{'attempt': 1}");
    }

    @Test
    default void aClaimsRetentionCountsFromItsCompletion() {
        String claim = claim();
        String token = api().post(claim, "{'lease': '1h', 'retention': '200ms'}")
                .is(201)
                .text("token");
        Wait.untilPast(Instant.now().plusMillis(200));
        Instant completing = Instant.now().truncatedTo(ChronoUnit.MILLIS);
        api().post(claim + "/complete", "{'token': '%s'}", token).is(200);

        Wait.until(() -> api().post(claim), answer -> answer.status() == 201);

        assertThat(api().get(claim).instant("startedAt")).isAfterOrEqualTo(completing.plusMillis(200));
    }

    @Test
    default void aWaitingDuplicateGetsTheResultWhenTheWorkEnds() throws IOException {
        String claim = claim();
        String token = start(claim);
        try (var duplicate = new RawHttp(api()).post(claim, "{'wait': '60s'}")) {
            api().post(claim, "{'wait': '50ms'}").isProblem(409, "in-progress");

            api().post(claim + "/complete", "{'token': '%s', 'result': 7}", token)
                    .is(200);

            assertTimeout(Duration.ofSeconds(30), duplicate::answer).is(200).has("{'result': 7}");
        }
    }

    @Test
    default void aWaitForRunningWorkRunsOutAsInProgressAndNotSooner() {
        String claim = claim();
        start(claim);
        Instant asked = Instant.now();

        api().post(claim, "{'wait': '300ms'}").isProblem(409, "in-progress");

        assertThat(Instant.now()).isAfterOrEqualTo(asked.plusMillis(299));
    }

    @Test
    default void afterAReleaseOneWaiterStartsAndTheOthersGetItsResult() {
        String claim = claim();
        String first = start(claim);
        var waiters = Together.inBackground(() -> Together.run(8, i -> {
            Answer answer = api().post(claim, "{'wait': '60s', 'lease': '1h'}");
            if (answer.status() == 201) {
                api().post(claim + "/complete", "{'token': '%s'}", answer.text("token"))
                        .is(200);
            }
            return answer.status();
        }));
        api().post(claim, "{'wait': '100ms'}").isProblem(409, "in-progress");

        api().post(claim + "/release", "{'token': '%s'}", first).is(204);

        assertThat(waiters.join()).containsOnly(200, 201).containsOnlyOnce(201);
    }
}
