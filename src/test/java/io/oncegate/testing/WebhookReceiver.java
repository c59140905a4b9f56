package io.oncegate.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.oncegate.testing.WebhookReceiver.Delivery;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.http.HttpHeaders;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;

/** An HTTP server on loopback that keeps what it is sent, and answers 204 unless told otherwise. */
public final class WebhookReceiver implements AutoCloseable {
    public static final String SECRET = secret("the-first-secret-of-the-webhooks");
    /** In place of a status: the request is read and never answered. */
    public static final int HANG = 0;
    /** Where its redirects point. */
    public static final String REDIRECT_TARGET = "/redirected";

    public record Delivery(String path, HttpHeaders headers, String body, Instant at) {
        public JsonNode event() {
            return Json.parse(body);
        }

        public String header(String name) {
            return headers.firstValue(name).orElse(null);
        }

        public String operationId() {
            return event().at("/operation/id").asText();
        }
    }

    private final HttpServer server;
    private final Queue<Delivery> deliveries = new ConcurrentLinkedQueue<>();
    private final Map<String, Integer> statuses = new ConcurrentHashMap<>();

    private WebhookReceiver(HttpServer server) {
        this.server = server;
    }

    public static WebhookReceiver start() {
        try {
            var receiver = new WebhookReceiver(
                    HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 1024));
            receiver.server.createContext("/", receiver::receive);
            receiver.server.start();
            return receiver;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The text as a Standard Webhooks secret. */
    public static String secret(String text) {
        return "whsec_" + Base64.getEncoder().encodeToString(text.getBytes(UTF_8));
    }

    public String url(String path) {
        return "http://127.0.0.1:" + server.getAddress().getPort() + path;
    }

    /** From now on, requests for the path get this status. */
    public void answer(String path, int status) {
        statuses.put(path, status);
    }

    public List<Delivery> at(String path) {
        return deliveries.stream().filter(each -> each.path().equals(path)).toList();
    }

    public List<Delivery> about(String operationId) {
        return deliveries.stream()
                .filter(each -> each.operationId().equals(operationId))
                .toList();
    }

    /** Waits for at least {@code count} deliveries about the operation, and returns all there are. */
    public List<Delivery> await(String operationId, int count) {
        return Wait.until(() -> about(operationId), all -> all.size() >= count);
    }

    @Override
    public void close() {
        server.stop(0);
    }

    private void receive(HttpExchange exchange) throws IOException {
        String path = exchange.getRequestURI().getPath();
        String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
        // Chosen first: a test that sees this delivery may change the answer for the next.
        int status = statuses.getOrDefault(path, 204);
        var headers = HttpHeaders.of(exchange.getRequestHeaders(), (name, value) -> true);
        deliveries.add(new Delivery(path, headers, body, Instant.now()));
        if (status == HANG) {
            return;
        }
        if (status / 100 == 3) {
            exchange.getResponseHeaders().add("Location", url(REDIRECT_TARGET));
        }
        exchange.sendResponseHeaders(status, -1);
        exchange.close();
    }
}
