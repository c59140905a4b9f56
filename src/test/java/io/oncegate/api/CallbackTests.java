package io.oncegate.api;

import static io.oncegate.testing.EventQueue.callback;
import static io.oncegate.testing.EventQueue.path;
import static io.oncegate.testing.Json.each;
import static io.oncegate.testing.Json.tree;
import static org.assertj.core.api.Assertions.assertThat;
import static org.hamcrest.Matchers.equalTo;

import io.oncegate.testing.Answer;
import io.oncegate.testing.EventQueue;
import io.oncegate.testing.Wait;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

interface CallbackTests extends Fixture {
    @Test
    default void aCallbackUrlIsOnTheAddressThatTheRequestUsedAndDiffersEachTime() {
        String url = pendingOperation().text("callbackUrl");
        assertThat(url)
                .startsWith(api().base() + "/v1/callbacks/")
                .isNotEqualTo(pendingOperation().text("callbackUrl"));
    }

    @ParameterizedTest
    @CsvSource({"'', result, completed", "/fail, error, failed"})
    default void aCallbackSettlesTheOperationWithoutAKeyAndQueuesAnEvent(String suffix, String field, String state) {
        EventQueue queue = freshQueue();
        Answer created = queue.create("'timeout': '1h', 'data': 'private'");

        for (int repeat = 0; repeat < 2; repeat++) {
            Answer answer =
                    anonymous().post(callback(created) + suffix, "{'code': 7}").is(200);
            assertThat(answer.json()).isEqualTo(tree("{'id': '%s', 'state': '%s'}", created.text("id"), state));
        }

        api().get(path(created)).has("{'state': '%s', '%s': {'code': 7}, 'lateResults': []}", state, field);
        assertThat(each(queue.drain(1), "/type")).containsExactly("operation." + state);
        assertThat(queue.waiting()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "text/plain, paid in full 已付",
        "application/x-www-form-urlencoded, status=paid&sum=5%2C00",
        "application/xml, <paid sum=\"5\"/>",
        "application/json, {\"broken\": "
    })
    default void aCallbackBodyThatIsNotJsonIsKeptAsAString(String type, String body) {
        Answer created = pendingOperation();

        anonymous().postAs(type, callback(created), body).is(200);

        assertThat(api().get(path(created)).json().get("result").textValue()).isEqualTo(body);
    }

    @Test
    default void aCallbackNeedsNoBodyAndIgnoresItsQuery() {
        anonymous()
                .given()
                .queryParam("signature", "abc")
                .post(callback(pendingOperation()))
                .then()
                .statusCode(200)
                .body("state", equalTo("completed"));
    }

    @Test
    default void aLateCallbackIsAcceptedKeptAndReported() {
        EventQueue queue = freshQueue();
        Answer created = queue.create("'timeout': '1ms'");
        Wait.untilPast(created.instant("deadline"));

        anonymous().post(callback(created), "'paid'").is(200).has("{'state': 'timed-out'}");
        anonymous().post(callback(created) + "/fail", "'not kept'").is(200).has("{'state': 'timed-out'}");

        assertThat(each(api().get(path(created)).lacks("error").list("lateResults"), "/result"))
                .containsExactly("paid");
        assertThat(each(queue.drain(2), "/type")).containsExactly("operation.timed-out", "operation.late-result");
    }

    @Test
    default void aCallbackWithATokenThatWasNotIssuedIsNotFound() {
        Answer created = pendingOperation();
        String issued = callback(created);
        int middle = (issued.lastIndexOf('/') + issued.length()) / 2;
        String altered =
                issued.substring(0, middle) + (issued.charAt(middle) == 'A' ? 'B' : 'A') + issued.substring(middle + 1);

        for (String wrong : List.of(
                altered,
                issued.substring(0, issued.length() - 4),
                "/v1/callbacks/x",
                "/v1/callbacks/" + created.text("id"))) {
            anonymous().post(wrong, "1").isProblem(404, "not-found");
        }

        api().get(path(created)).has("{'state': 'pending'}");
    }

    @Test
    default void anOldCallbackUrlDoesNotReachANewOperationWithTheSameId() {
        EventQueue queue = freshQueue();
        Answer old = queue.create("'timeout': '1h', 'retention': '1ms'");
        api().post(path(old) + "/cancel").is(200);
        Wait.until(() -> api().get(path(old)), answer -> answer.status() == 404);
        queue.create("'id': '%s', 'timeout': '1h'", old.text("id"));

        anonymous().post(callback(old), "1").isProblem(404, "not-found");

        api().get(path(old)).has("{'state': 'pending'}");
    }
}
