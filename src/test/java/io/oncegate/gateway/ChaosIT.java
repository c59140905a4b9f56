package io.oncegate.gateway;

import static io.oncegate.testing.Api.fresh;
import static org.assertj.core.api.Assertions.assertThat;

import io.oncegate.testing.Answer;
import io.oncegate.testing.Api;
import io.oncegate.testing.RawHttp;
import io.oncegate.testing.Together;
import io.oncegate.testing.upstream.Call;
import io.oncegate.testing.upstream.Script.Endpoint;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** Clients and upstreams misbehave at random, on connections that they share. */
class ChaosIT extends OnStage {
    private static final int CLIENTS = 12;

    /** The request's body says how; a whole answer repeats that body. */
    private static void misbehave(Call call) throws Exception {
        String body = call.text();
        switch (Integer.parseInt(body.substring(0, 1))) {
            case 0 -> call.hangUp();
            case 1 -> call.answer(503, body);
            case 2 -> {
                call.write("HTTP/1.1 200 OK\r\nContent-Length: 9999\r\n\r\n" + body);
                call.hangUp();
            }
            case 3 -> {
                call.answer(200, body);
                call.hangUp();
            }
            case 4 -> call.write("not HTTP\r\n\r\n");
            case 5 -> {
                call.write("HTTP/1.1 102 Processing\r\n\r\n");
                Thread.sleep(3);
                call.answer(200, body);
            }
            case 6 ->
                call.write("HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n%x\r\n%s\r\n0\r\n\r\n"
                        .formatted(body.length(), body));
            default -> call.answer(200, body);
        }
    }

    @Test
    void nothingRunsTwiceAndNobodyGetsAnothersAnswer() {
        Endpoint pay = script.endpoint("/form", ChaosIT::misbehave);
        var receipts = new AtomicInteger();
        Together.run(CLIENTS, client -> {
            var random = new Random(client);
            for (int i = 0; i < 25; i++) {
                String body = random.nextInt(10) + fresh();
                int guard = random.nextInt(3);
                Api api = guard == 0 ? gateway : guard == 1 ? Gateways.keyed(gateway) : gateway.as(fresh());
                for (int sends = guard == 0 ? 1 : 3; sends > 0; sends--) {
                    if (random.nextInt(4) == 0) {
                        sendAndHangUp(api, pay, body);
                        continue;
                    }
                    Answer answer = api.postAs("text/plain", pay.path, body);
                    assertThat(answer.status()).isIn(200, 409, 502, 503);
                    if (!answer.body().contains("urn:oncegate:")) {
                        assertThat(answer.body()).isEqualTo(body);
                        receipts.incrementAndGet();
                    }
                }
            }
            return client;
        });

        assertThat(pay.calls()).extracting(Call::text).doesNotHaveDuplicates();
        assertThat(receipts.get()).isGreaterThan(CLIENTS * 10);
    }

    /** The stage checks at its end that this logged no fault. */
    @Test
    void clientsThatGoAsTheirAnswerStartsDisturbNoOther() {
        Endpoint page = script.endpoint("/shop", ChaosIT::misbehave);
        Together.run(CLIENTS, client -> {
            for (int i = 0; i < 25; i++) {
                sendAndHangUp(gateway, page, "6" + fresh());
                String body = "6" + fresh();
                assertThat(gateway.postAs("text/plain", page.path, body).is(200).body())
                        .isEqualTo(body);
            }
            return client;
        });
    }

    private static void sendAndHangUp(Api api, Endpoint endpoint, String body) {
        try (var client = new RawHttp(api.with("Content-Type", "text/plain"))) {
            client.head("POST", endpoint.path, body.length()).write(body);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
