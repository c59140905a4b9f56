package io.oncegate.service;

import static io.oncegate.testing.Api.fresh;
import static io.oncegate.testing.Json.json;
import static org.assertj.core.api.Assertions.assertThat;

import io.oncegate.testing.Answer;
import io.oncegate.testing.Api;
import io.oncegate.testing.EventQueue;
import io.oncegate.testing.Service;
import io.oncegate.testing.StoreUnderTest;
import io.oncegate.testing.Stores.OnEverySingleServer;
import io.oncegate.testing.TcpProxy;
import io.oncegate.testing.Wait;
import java.io.IOException;
import java.util.function.Supplier;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** The store acts, and its reply never reaches the service. */
@Execution(ExecutionMode.CONCURRENT)
class LostReplyIT {
    private interface Scenario {
        void run(Api api, TcpProxy proxy);
    }

    private static void throughProxy(StoreUnderTest.Single store, Scenario scenario) throws IOException {
        try (var proxy = TcpProxy.to(store.port());
                var service = Service.unconfigured()
                        .set(store.settingsVia(proxy.port()))
                        .start()) {
            scenario.run(service.api(), proxy);
        }
    }

    /** The service may find out for itself that the write happened; if it does not, it must say 503. */
    private static Answer losingReply(TcpProxy proxy, String writtenText, Supplier<Answer> call) {
        int before = proxy.droppedReplies();
        proxy.dropReplyTo(writtenText);
        Answer answer = call.get();
        assertThat(proxy.droppedReplies()).isEqualTo(before + 1);
        assertThat(answer.status()).as("%s", answer).isIn(200, 201, 503);
        return answer;
    }

    private static Answer retrying(Supplier<Answer> call) {
        return Wait.until(call::get, answer -> answer.status() != 503);
    }

    @OnEverySingleServer
    void aRetriedCreateMakesOneOperationAndOneEvent(StoreUnderTest.Single store) throws IOException {
        throughProxy(store, (api, proxy) -> {
            EventQueue queue = EventQueue.fresh(api);
            String request =
                    json("{'id': 'order', 'queue': '%s', 'timeout': '200ms', 'data': 'lose-this'}", queue.name());
            losingReply(proxy, "lose-this", () -> api.post("/v1/operations", request));

            retrying(() -> api.post("/v1/operations", request)).is(200);

            Health.awaitTimeout(queue);
            assertThat(queue.drain(1)).hasSize(1);
            assertThat(queue.waiting()).isEmpty();
        });
    }

    @OnEverySingleServer
    void aClaimIsNeitherStrandedNorUndone(StoreUnderTest.Single store) throws IOException {
        throughProxy(store, (api, proxy) -> {
            String token = fresh();
            Supplier<Answer> claim = () -> api.post("/v1/claims/payment-one", "{'token': '%s', 'lease': '1h'}", token);
            losingReply(proxy, "payment-one", claim);
            retrying(claim).is(201).has("{'attempt': 1}");

            String completion = json("{'token': '%s', 'result': 'the-receipt'}", token);
            losingReply(proxy, "the-receipt", () -> api.post("/v1/claims/payment-one/complete", completion));
            retrying(() -> api.post("/v1/claims/payment-one/release", "{'token': '%s'}", token))
                    .isProblem(409, "not-holder");
            retrying(claim).is(200).has("{'result': 'the-receipt'}");
        });
    }

    @OnEverySingleServer
    void aClaimWhoseTokenNobodyWasToldDoesNotBlockItsKey(StoreUnderTest.Single store) throws IOException {
        throughProxy(store, (api, proxy) -> {
            Supplier<Answer> claim = () -> api.post("/v1/claims/payment-two", "{'lease': '1h'}");
            Answer first = losingReply(proxy, "payment-two", claim);

            Answer started = first.status() == 201 ? first : Wait.until(claim::get, answer -> answer.status() == 201);

            retrying(() -> api.post("/v1/claims/payment-two/complete", "{'token': '%s'}", started.text("token")))
                    .is(200);
        });
    }
}
