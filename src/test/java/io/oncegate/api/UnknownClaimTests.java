package io.oncegate.api;

import static io.oncegate.testing.Api.fresh;
import static io.oncegate.testing.Json.each;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.oncegate.testing.Answer;
import io.oncegate.testing.Api;
import io.oncegate.testing.Together;
import io.oncegate.testing.Wait;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Claims whose holder vanished, and so may or may not have done the work. */
interface UnknownClaimTests extends Fixture {
    record Abandoned(String key, String token) {
        String path() {
            return "/v1/claims/" + key;
        }
    }

    private static Abandoned abandon(Api api) {
        Answer started = api.post("/v1/claims/" + fresh(), "{'lease': '1ms'}").is(201);
        Wait.untilPast(started.instant("leaseEndsAt"));
        return new Abandoned(started.text("key"), started.text("token"));
    }

    private Answer asHolder(Abandoned claim, String action) {
        return api().post(claim.path() + action, "{'token': '%s'}", claim.token());
    }

    private List<String> unknownKeys() {
        return each(api().all("/v1/claims?state=unknown", "claims"), "/key");
    }

    @Test
    default void aClaimWhoseLeaseEndsIsUnknownAndDoesNotRunAgain() {
        Abandoned claim = abandon(api());

        api().post(claim.path()).isProblem(409, "outcome-unknown").has("{'claim': '%s'}", claim.key());
        api().post(claim.path(), "{'token': '%s'}", claim.token()).isProblem(409, "outcome-unknown");
        api().get(claim.path())
                .is(200)
                .has("{'state': 'unknown', 'attempt': 1}")
                .lacks("token");
        api().delete(claim.path()).isProblem(409, "wrong-state");
        assertThat(unknownKeys()).contains(claim.key());
    }

    @Test
    default void anUnknownClaimOutlivesAShortRetention() {
        String claim = "/v1/claims/" + fresh();
        Answer started =
                api().post(claim, "{'lease': '1ms', 'retention': '1ms'}").is(201);
        Wait.untilPast(started.instant("leaseEndsAt").plusMillis(200));

        api().post(claim).isProblem(409, "outcome-unknown");
    }

    @Test
    default void aWaitingDuplicateHearsWhenTheLeaseEnds() {
        String claim = "/v1/claims/" + fresh();
        Instant leaseEnd = api().post(claim, "{'lease': '200ms'}").is(201).instant("leaseEndsAt");

        api().post(claim, "{'wait': '60s'}").isProblem(409, "outcome-unknown");

        assertThat(Instant.now()).isBetween(leaseEnd, leaseEnd.plusSeconds(30));
    }

    @Test
    default void theHolderMayCompleteAnUnknownClaim() {
        Abandoned claim = abandon(api());

        asHolder(claim, "/complete").is(200).has("{'state': 'completed'}");

        assertThat(unknownKeys()).doesNotContain(claim.key());
    }

    @Test
    default void theHolderMayRenewAnUnknownClaim() {
        Abandoned claim = abandon(api());

        api().post(claim.path() + "/renew", "{'token': '%s', 'lease': '1h'}", claim.token())
                .is(200)
                .has("{'state': 'started'}");

        api().post(claim.path()).isProblem(409, "in-progress");
        assertThat(unknownKeys()).doesNotContain(claim.key());
    }

    @Test
    default void theHolderMayReleaseAnUnknownClaim() {
        Abandoned claim = abandon(api());
        asHolder(claim, "/release").is(204);
        api().post(claim.path()).is(201);
    }

    @Test
    default void aTakeoverStartsTheNextAttemptAndVoidsTheOldToken() {
        Abandoned claim = abandon(api());

        Answer second = api().post(claim.path(), "{'takeover': true}").is(201).has("{'attempt': 2}");

        for (String action : List.of("/complete", "/renew", "/release")) {
            asHolder(claim, action).isProblem(409, "not-holder");
        }
        api().post(claim.path() + "/complete", "{'token': '%s'}", second.text("token"))
                .is(200);
    }

    @Test
    default void ofManyTakeoversAtOnceOneStarts() {
        Abandoned claim = abandon(api());
        List<Answer> answers = Together.run(16, i -> api().post(claim.path(), "{'takeover': true, 'lease': '1h'}"));
        assertThat(answers).extracting(Answer::status).containsOnly(201, 409).containsOnlyOnce(201);
    }

    @Test
    default void aTakeoverByAnotherRequestIsRefused() {
        api().post(abandon(api()).path(), "{'takeover': true, 'fingerprint': 'other'}")
                .isProblem(422, "key-reused");
    }

    @Test
    default void aReleasedTakeoverLeavesTheClaimUnknownNotFree() {
        Abandoned claim = abandon(api());
        String token = api().post(claim.path(), "{'takeover': true, 'lease': '1h'}")
                .is(201)
                .text("token");

        api().post(claim.path() + "/release", "{'token': '%s'}", token).is(204);

        api().post(claim.path()).isProblem(409, "outcome-unknown");
        assertThat(unknownKeys()).contains(claim.key());
    }

    @Test
    default void aClaimResolvedAsDoneReplaysTheOperatorsResult() {
        Abandoned claim = abandon(api());

        api().post(claim.path() + "/resolve", "{'done': true, 'result': 'checked'}")
                .is(204);

        asHolder(claim, "/complete").isProblem(409, "not-holder");
        api().post(claim.path()).is(200).has("{'state': 'completed', 'result': 'checked'}");
    }

    @Test
    default void aClaimResolvedAsNotDoneRunsAgain() {
        Abandoned claim = abandon(api());

        api().given()
                .body(Map.of("done", false))
                .post(claim.path() + "/resolve")
                .then()
                .statusCode(204);

        asHolder(claim, "/complete").isProblem(409, "not-holder");
        api().post(claim.path()).is(201);
    }

    @Test
    default void aRunningClaimCannotBeResolved() {
        String claim = "/v1/claims/" + fresh();
        api().post(claim, "{'lease': '1h'}").is(201);
        api().post(claim + "/resolve", "{'done': true}").isProblem(409, "wrong-state");
    }

    @Test
    default void theListOfUnknownClaimsPagesThroughThoseAndNoOthers() {
        Api api = tenant("claimlist");
        api.post("/v1/claims/running", "{'lease': '1h'}").is(201);
        List<String> keys = Stream.generate(() -> abandon(api).key()).limit(5).toList();

        List<JsonNode> listed = api.all("/v1/claims?state=unknown&limit=2", "claims");

        assertThat(each(listed, "/key")).containsExactlyInAnyOrderElementsOf(keys);
        assertThat(each(listed, "/state")).containsOnly("unknown");
        assertThat(listed).noneMatch(claim -> claim.has("token"));
        assertThat(api.get("/v1/claims?state=unknown&limit=2").list("claims")).hasSizeBetween(1, 2);
    }
}
