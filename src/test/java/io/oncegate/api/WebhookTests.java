package io.oncegate.api;

import static io.oncegate.testing.EventQueue.callback;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.standardwebhooks.Webhook;
import com.standardwebhooks.exceptions.WebhookVerificationException;
import io.oncegate.testing.Answer;
import io.oncegate.testing.EventQueue;
import io.oncegate.testing.Wait;
import io.oncegate.testing.WebhookReceiver.Delivery;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Queues that are pushed. */
interface WebhookTests extends Fixture {
    private String timeOutIn(String queue) {
        return new EventQueue(api(), queue)
                .create("'timeout': '1ms', 'data': '订单 1'")
                .text("id");
    }

    private void awaitEmpty(String queue) {
        Wait.until(new EventQueue(api(), queue)::waiting, List::isEmpty);
    }

    private static void verify(Delivery delivery, String secret) throws Exception {
        new Webhook(secret).verify(delivery.body(), delivery.headers().map());
    }

    @Test
    default void aPushedEventIsSignedAsStandardWebhooksSpecifies() throws Exception {
        Delivery delivery = webhooks().await(timeOutIn("signed"), 1).get(0);

        verify(delivery, Deployment.SECRET);
        assertThatThrownBy(() -> verify(delivery, Deployment.NEXT_SECRET))
                .isInstanceOf(WebhookVerificationException.class);
        assertThat(delivery.path()).isEqualTo("/signed");
        assertThat(delivery.header("Content-Type")).startsWith("application/json");
        assertThat(delivery.header("webhook-id"))
                .isEqualTo(delivery.event().get("id").asText());
        assertThat(delivery.event().get("type").asText()).isEqualTo("operation.timed-out");
        assertThat(delivery.event().at("/operation/data").asText()).isEqualTo("订单 1");
    }

    @Test
    default void duringARotationEitherSecretVerifies() {
        Delivery delivery = webhooks().await(timeOutIn("rotated"), 1).get(0);

        assertThatCode(() -> verify(delivery, Deployment.SECRET)).doesNotThrowAnyException();
        assertThatCode(() -> verify(delivery, Deployment.NEXT_SECRET)).doesNotThrowAnyException();
    }

    @Test
    default void aPushedEventHasNoCallbackUrlWithoutAPublicUrl() {
        JsonNode operation =
                webhooks().await(timeOutIn("signed"), 1).get(0).event().get("operation");
        assertThat(operation.has("callbackUrl")).isFalse();
    }

    @Test
    default void aPushedQueueCannotBePulled() {
        api().post("/v1/queues/signed/receive").isProblem(409, "wrong-state");
    }

    @Test
    default void aRefusedEventIsRetriedUnderOneIdWithGrowingPausesUntilA2xx() throws Exception {
        webhooks().answer("/failing", 500);
        String id = timeOutIn("failing");
        webhooks().await(id, 2);
        JsonNode waiting =
                Wait.until(() -> new EventQueue(api(), "failing").waiting().get(0), event -> event.has("lastError"));
        assertThat(waiting.get("lastError").asText()).contains("500");
        assertThat(waiting.get("attempt").intValue()).isPositive();

        webhooks().answer("/failing", 200);

        awaitEmpty("failing");
        List<Delivery> deliveries = webhooks().await(id, 3);
        assertThat(deliveries)
                .extracting(delivery -> delivery.header("webhook-id"))
                .containsOnly(waiting.get("id").asText());
        // Jitter may take up to half off the pauses of 1 s and 2 s.
        assertThat(deliveries.get(1).at()).isAfter(deliveries.get(0).at().plusMillis(500));
        assertThat(deliveries.get(2).at()).isAfter(deliveries.get(1).at().plusMillis(1000));
        verify(deliveries.get(2), Deployment.SECRET);
    }

    @Test
    default void aRedirectIsAFailureAndIsNotFollowed() {
        webhooks().answer("/moved", 307);

        List<Delivery> deliveries = webhooks().await(timeOutIn("moved"), 2);

        assertThat(deliveries).extracting(Delivery::path).containsOnly("/moved");
        webhooks().answer("/moved", 204);
    }

    @Test
    default void anOperationsEventsArePushedInOrderAndOnceEach() {
        Answer created = new EventQueue(api(), "ordered").create("'timeout': '1h'");
        anonymous().post(callback(created) + "/fail", "'declined'").is(200);
        anonymous().post(callback(created), "'paid'").is(200);

        awaitEmpty("ordered");

        assertThat(webhooks().about(created.text("id")))
                .extracting(delivery -> delivery.event().get("type").asText())
                .containsExactly("operation.failed", "operation.late-result");
    }

    @Test
    default void aWebhookGetsOnlyItsOwnTenantsEvents() {
        String defaults = timeOutIn("acmes");
        String acmes = new EventQueue(tenant("acme"), "acmes")
                .create("'timeout': '1ms'")
                .text("id");

        webhooks().await(acmes, 1);

        assertThat(new EventQueue(api(), "acmes").next().at("/operation/id").asText())
                .isEqualTo(defaults);
        assertThat(webhooks().about(defaults)).isEmpty();
    }
}
