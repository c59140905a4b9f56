package io.oncegate.gateway;

import static io.oncegate.testing.Api.fresh;
import static io.oncegate.testing.Together.inBackground;
import static io.oncegate.testing.upstream.Script.Endpoint.receipt;
import static org.assertj.core.api.Assertions.assertThat;

import com.stripe.Stripe;
import com.stripe.StripeClient;
import com.stripe.exception.StripeException;
import feign.Feign;
import feign.HeaderMap;
import feign.Param;
import feign.Request;
import feign.RequestLine;
import feign.Retryer;
import io.oncegate.testing.TcpProxy;
import io.oncegate.testing.Wait;
import io.oncegate.testing.upstream.Script.Endpoint;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.function.Supplier;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Clients that retry blindly, unchanged, are made safe. */
class StockClientsIT extends OnStage {
    private static final int READ_TIMEOUT_MS = 1_000;

    interface Shop {
        @RequestLine("POST {path}")
        String order(@Param("path") String path, @HeaderMap Map<String, String> headers, String body);
    }

    enum Fault {
        SLOW,
        CUT
    }

    @BeforeAll
    static void noTelemetry() {
        Stripe.enableTelemetry = false;
    }

    @ParameterizedTest
    @EnumSource
    void stripeWithNetworkRetries(Fault fault) throws IOException {
        Endpoint charges = script.held("/v1/charges");
        try (var line = TcpProxy.to(gateway.base().getPort())) {
            StripeClient stripe = StripeClient.builder()
                    .setApiKey("sk_test_" + fresh())
                    .setApiBase("http://127.0.0.1:" + line.port())
                    .setMaxNetworkRetries(8)
                    .setReadTimeout(READ_TIMEOUT_MS)
                    .build();
            // The endpoint's id has to be in the path, which only that of a known charge allows.
            String id = under(fault, charges, line, () -> {
                try {
                    return stripe.v1().charges().capture(charges.id).getId();
                } catch (StripeException e) {
                    throw new IllegalStateException(e);
                }
            });
            assertThat(id).isEqualTo("receipt-1");
        }
    }

    @ParameterizedTest
    @EnumSource
    void feignWithAKeyForEachCallOnARouteThatWaits(Fault fault) throws IOException {
        feign(fault, script.held("/patient"), Map.of("Idempotency-Key", fresh()));
    }

    @ParameterizedTest
    @EnumSource
    void feignWithNoKeyOnASubmitLockRoute(Fault fault) throws IOException {
        feign(fault, script.held("/form"), Map.of("Authorization", "Bearer " + fresh()));
    }

    private void feign(Fault fault, Endpoint orders, Map<String, String> headers) throws IOException {
        try (var line = TcpProxy.to(gateway.base().getPort())) {
            Shop shop = Feign.builder()
                    .retryer(new Retryer.Default())
                    .options(new Request.Options(Wait.PATIENCE, Duration.ofMillis(2 * READ_TIMEOUT_MS), false))
                    .target(Shop.class, "http://127.0.0.1:" + line.port());
            assertThat(under(fault, orders, line, () -> shop.order(orders.path, headers, "item=1")))
                    .isEqualTo(receipt(1));
        }
    }

    private static String under(Fault fault, Endpoint endpoint, TcpProxy line, Supplier<String> call) {
        if (fault == Fault.CUT) {
            line.dropReplyTo(endpoint.id);
        }
        var answer = inBackground(call);
        endpoint.awaitRuns(1);
        if (fault == Fault.SLOW) {
            Wait.untilPast(Instant.now().plusMillis(5 * READ_TIMEOUT_MS / 2));
        }
        endpoint.open();
        String result = answer.join();
        assertThat(endpoint.runs()).isOne();
        assertThat(line.droppedReplies()).isEqualTo(fault == Fault.CUT ? 1 : 0);
        return result;
    }
}
