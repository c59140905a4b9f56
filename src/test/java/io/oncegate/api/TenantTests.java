package io.oncegate.api;

import static io.oncegate.testing.Api.fresh;
import static io.oncegate.testing.EventQueue.callback;
import static io.oncegate.testing.EventQueue.path;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.oncegate.testing.Answer;
import io.oncegate.testing.Api;
import io.oncegate.testing.EventQueue;
import io.oncegate.testing.RawHttp;
import io.oncegate.testing.Wait;
import java.io.IOException;
import java.net.http.HttpRequest.BodyPublishers;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** API keys, and what tenants see of each other. */
interface TenantTests extends Fixture {
    @ParameterizedTest
    @CsvSource({
        "POST, /v1/locks/k",
        "POST, /v1/locks/k/release",
        "POST, /v1/claims/k",
        "GET, /v1/claims/k",
        "DELETE, /v1/claims/k",
        "POST, /v1/claims/k/resolve",
        "GET, /v1/claims?state=unknown",
        "POST, /v1/operations",
        "GET, /v1/operations/k",
        "POST, /v1/operations/k/complete",
        "POST, /v1/batch/operations",
        "GET, /v1/queues",
        "GET, /v1/queues/q",
        "POST, /v1/queues/q/receive",
        "POST, /v1/queues/q/ack",
        "POST, /v1/queues/q/redeliver"
    })
    default void aCallWithoutAnApiKeyIsRefused(String method, String path) {
        Answer refusal = anonymous().send(method, path, BodyPublishers.noBody()).isProblem(401, "unauthorized");
        assertThat(refusal.header("WWW-Authenticate")).startsWith("Bearer");
    }

    @Test
    default void aWrongApiKeyIsRefusedAndNotEchoed() {
        String key = Deployment.API_KEY;
        for (String wrong : List.of(key + "x", key.substring(0, key.length() - 1), key.toUpperCase(Locale.ROOT))) {
            assertThat(anonymous()
                            .as(wrong)
                            .get("/v1/queues")
                            .isProblem(401, "unauthorized")
                            .body())
                    .doesNotContain(wrong);
        }
        for (String header : List.of(key, "Basic " + key, "Bearer")) {
            anonymous().with("Authorization", header).get("/v1/queues").isProblem(401, "unauthorized");
        }
    }

    @Test
    default void theBearerSchemeMayBeInAnyLetterCase() {
        anonymous()
                .given()
                .header("Authorization", "bearer " + Deployment.API_KEY)
                .get("/v1/queues")
                .then()
                .statusCode(200);
    }

    @Test
    default void aPathThatOnlyBeginsLikeACallbackStillNeedsAKey() throws IOException {
        assertThat(RawHttp.call(anonymous(), "GET", "/v1/callbacks/../queues").status())
                .isIn(400, 401, 404);
        assertThat(RawHttp.call(anonymous(), "GET", "//v1/queues").status()).isIn(400, 401, 404);
    }

    @Test
    default void bothKeysOfARotationAreTheSameTenant() {
        anonymous().as(Deployment.NEXT_API_KEY).get(path(pendingOperation())).is(200);
    }

    @Test
    default void tenantsUseTheSameKeysWithoutMeeting() {
        String key = fresh();
        for (Api api : List.of(api(), tenant("acme"))) {
            api.post("/v1/locks/" + key, "{'expire': '1h'}").is(201);
            String token = api.post("/v1/claims/" + key).is(201).text("token");
            api.post("/v1/claims/" + key + "/complete", "{'token': '%s'}", token)
                    .is(200);
            api.post("/v1/operations", "{'id': '%s', 'timeout': '1h'}", key).is(201);
        }
    }

    @Test
    default void aTenantCannotSeeOrTouchAnothersClaims() {
        String claim = "/v1/claims/" + fresh();
        Answer started = api().post(claim, "{'lease': '1ms'}").is(201);
        Wait.untilPast(started.instant("leaseEndsAt"));
        Api stranger = tenant("stranger");

        stranger.get(claim).isProblem(404, "not-found");
        stranger.post(claim + "/resolve", "{'done': true}").isProblem(404, "not-found");
        stranger.post(claim + "/complete", "{'token': '%s'}", started.text("token"))
                .isProblem(409, "not-holder");
        assertThat(stranger.all("/v1/claims?state=unknown", "claims")).isEmpty();
    }

    @Test
    default void aTenantCannotSeeOrTouchAnothersOperations() {
        String operation = path(pendingOperation());
        Api stranger = tenant("stranger");

        stranger.get(operation).isProblem(404, "not-found");
        stranger.post(operation + "/cancel").isProblem(404, "not-found");
        assertThat(stranger.all("/v1/operations?state=pending", "operations")).isEmpty();
    }

    @Test
    default void aTenantCannotSeeOrAcknowledgeAnothersEvents() {
        EventQueue queue = freshQueue();
        queue.create("'timeout': '1ms'");
        List<JsonNode> events = Wait.until(queue::waiting, waiting -> !waiting.isEmpty());
        EventQueue strangers = queue.via(tenant("stranger"));

        assertThat(strangers.waiting()).isEmpty();
        assertThat(strangers.receive("")).isEmpty();
        assertThat(strangers.api().get("/v1/queues").body()).doesNotContain(queue.name());
        strangers.ack(events);

        assertThat(queue.waiting()).hasSize(1);
    }

    @Test
    default void aCallbackReachesTheTenantThatCreatedTheOperation() {
        Answer defaults = pendingOperation();
        Answer acmes = EventQueue.fresh(tenant("acme")).create("'id': '%s', 'timeout': '1h'", defaults.text("id"));

        anonymous().post(callback(acmes), "1").is(200);

        tenant("acme").get(path(acmes)).has("{'state': 'completed'}");
        api().get(path(defaults)).has("{'state': 'pending'}");
    }
}
