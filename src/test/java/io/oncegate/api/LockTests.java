package io.oncegate.api;

import static io.oncegate.testing.Api.fresh;
import static org.assertj.core.api.Assertions.assertThat;
import static org.hamcrest.Matchers.equalTo;
import static org.hamcrest.Matchers.notNullValue;

import io.oncegate.testing.Answer;
import io.oncegate.testing.Together;
import io.oncegate.testing.Wait;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

interface LockTests extends Fixture {
    private String lock() {
        return "/v1/locks/" + fresh();
    }

    @Test
    default void aFreeLockIsGrantedWithAToken() {
        String key = fresh();
        api().given()
                .post("/v1/locks/{key}", key)
                .then()
                .statusCode(201)
                .contentType("application/json")
                .body("key", equalTo(key))
                .body("token", notNullValue())
                .body("expiresAt", notNullValue());
    }

    @Test
    default void aLockLastsTwoSecondsUnlessToldOtherwise() {
        answersWithInstant("expiresAt", Duration.ofSeconds(2), () -> api().post(lock()));
        answersWithInstant("expiresAt", Duration.ofHours(1), () -> api().post(lock(), "{'expire': '1h'}"));
    }

    @Test
    default void aSecondSubmitIsRefusedWithoutInvitingARetry() {
        String lock = lock();
        String token = api().post(lock, "{'expire': '1h'}").is(201).text("token");

        Answer refusal = api().post(lock).isProblem(409, "duplicate-submit").has("{'code': -980}");

        assertThat(refusal.header("Retry-After")).isNull();
        assertThat(refusal.body()).doesNotContain(token);
    }

    @Test
    default void ofManySubmitsAtOnceOneIsGranted() {
        String lock = lock();
        List<Answer> answers = Together.run(32, i -> api().post(lock, "{'expire': '1h'}"));
        assertThat(answers).extracting(Answer::status).containsOnly(201, 409).containsOnlyOnce(201);
    }

    @Test
    default void aReleasedLockIsFreeAtOnce() {
        String lock = lock();
        String token = api().post(lock, "{'expire': '1h'}").is(201).text("token");

        api().given()
                .body(Map.of("token", token))
                .post(lock + "/release")
                .then()
                .statusCode(204);

        assertThat(api().post(lock).is(201).text("token")).isNotEqualTo(token);
    }

    @Test
    default void releasingALockThatNobodyHoldsSucceeds() {
        api().given()
                .body(Map.of("token", fresh()))
                .post(lock() + "/release")
                .then()
                .statusCode(204);
    }

    @Test
    default void aLockIsNotGrantedAgainBeforeItExpires() {
        String lock = lock();
        Instant expiry = api().post(lock, "{'expire': '200ms'}").is(201).instant("expiresAt");

        Answer next = Wait.until(() -> api().post(lock, "{'expire': '1h'}"), answer -> answer.status() != 409);

        assertThat(next.is(201).instant("expiresAt").minus(Duration.ofHours(1))).isAfterOrEqualTo(expiry);
    }

    @Test
    default void anExpiredHolderCannotReleaseTheNextHoldersLock() {
        String lock = lock();
        Answer first = api().post(lock, "{'expire': '20ms'}").is(201);
        Wait.untilPast(first.instant("expiresAt"));
        api().post(lock, "{'expire': '1h'}").is(201);

        api().post(lock + "/release", "{'token': '%s'}", first.text("token")).isProblem(409, "not-holder");

        api().post(lock).isProblem(409, "duplicate-submit");
    }

    @Test
    default void aLockRequestRepeatedWithItsOwnTokenGetsTheSameAnswer() {
        String lock = lock();
        String request = "{'expire': '1h', 'token': '%s'}";
        Answer first = api().post(lock, request, "0123456789abcdef").is(201).has("{'token': '0123456789abcdef'}");

        assertThat(api().post(lock, request, "0123456789abcdef").is(201).body()).isEqualTo(first.body());
        api().post(lock, request, fresh()).isProblem(409, "duplicate-submit");
    }
}
