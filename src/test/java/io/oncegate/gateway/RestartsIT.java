package io.oncegate.gateway;

import static io.oncegate.gateway.Gateways.route;
import static io.oncegate.gateway.Gateways.upstream;
import static io.oncegate.testing.Together.inBackground;
import static org.assertj.core.api.Assertions.assertThat;

import io.oncegate.testing.Api;
import io.oncegate.testing.Service;
import io.oncegate.testing.Wait;
import io.oncegate.testing.upstream.RollingRestart;
import io.oncegate.testing.upstream.RollingRestart.Ending;
import io.oncegate.testing.upstream.Till;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Upstream instances, as real processes, come and go. */
class RestartsIT {
    private static Service before(RollingRestart shop, boolean idempotent) {
        String urls = shop.tills.get(0).url() + "," + shop.tills.get(1).url();
        return route(upstream(Service.unconfigured(), "shop", urls, "idempotent=" + idempotent), "shop", "shop")
                .start();
    }

    @ParameterizedTest
    @CsvSource({"GRACEFUL, false", "KILLED, false", "KILLED, true"})
    void noPostRunsTwice(Ending ending, boolean idempotent) {
        restartUnder(500, ending, idempotent);
    }

    @Tag("full")
    @ParameterizedTest
    @CsvSource({"GRACEFUL, false", "GRACEFUL, true", "KILLED, false", "KILLED, true"})
    void noneOfTenThousandPostsRunsTwice(Ending ending, boolean idempotent) {
        restartUnder(10_000, ending, idempotent);
    }

    @Test
    void whenAnInstanceDiesWithAPostTheOtherGetsNothing() {
        try (var shop = new RollingRestart(false);
                Service service = before(shop, false)) {
            Api keyed = Gateways.keyed(Gateways.of(service));
            var call = inBackground(() -> keyed.postAs("text/plain", "/shop/stall", "order"));
            Wait.until(
                            () -> shop.tills.stream()
                                    .filter(Till::hasChargedSinceItsStart)
                                    .toList(),
                            found -> !found.isEmpty())
                    .get(0)
                    .kill();

            call.join().isProblem(502, "upstream-failed");
            keyed.postAs("text/plain", "/shop/stall", "order").isProblem(409, "outcome-unknown");
            assertThat(shop.ledger.charges()).containsExactly("order");
        }
    }

    private static void restartUnder(int posts, Ending ending, boolean idempotent) {
        try (var shop = new RollingRestart(idempotent);
                Service service = before(shop, idempotent)) {
            Api gateway = Gateways.of(service);
            shop.check(ending, posts, order -> {
                // Where keys are of no use to the upstream, half of the clients send none.
                Api client = idempotent || order.hashCode() % 2 == 0 ? gateway.with("Idempotency-Key", order) : gateway;
                assertThat(client.postAs("text/plain", "/shop", order).is(201).body())
                        .isEqualTo(order);
            });
            assertThat(service.log()).doesNotContain("ERROR");
        }
    }
}
