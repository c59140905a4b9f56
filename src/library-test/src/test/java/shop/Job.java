package shop;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.oncegate.testing.Api;
import io.oncegate.testing.Wait;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;

/** The far end of {@link Work}: it counts the runs, whichever instance makes them, and decides when and how they end. */
final class Job {
    private static final HttpServer SERVER = listen();

    /** Serves as the key and the caller's token, too. */
    final String id = Api.fresh();

    private final AtomicInteger runs = new AtomicInteger();
    private volatile CompletableFuture<Void> gate = CompletableFuture.completedFuture(null);
    private volatile String ending = "200";

    Job() {
        SERVER.createContext("/" + id, this::run);
    }

    String url() {
        return "http://127.0.0.1:" + SERVER.getAddress().getPort() + "/" + id;
    }

    /** A status, or one of the words that {@link Work} knows. */
    Job endsWith(String next) {
        ending = next;
        return this;
    }

    Job hold() {
        gate = new CompletableFuture<>();
        return this;
    }

    void finish() {
        gate.complete(null);
    }

    void awaitStart() {
        Wait.until("the work has started", () -> runs.get() > 0);
    }

    void ran(int times) {
        assertThat(runs).as("runs").hasValue(times);
    }

    private void run(HttpExchange exchange) throws IOException {
        runs.incrementAndGet();
        gate.join();
        byte[] body = ending.getBytes(UTF_8);
        try (exchange) {
            // The app's client could otherwise repeat a GET on a connection that was closed as idle.
            exchange.getResponseHeaders().add("Connection", "close");
            exchange.sendResponseHeaders(200, body.length);
            exchange.getResponseBody().write(body);
        }
    }

    private static HttpServer listen() {
        try {
            HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 128);
            server.setExecutor(Executors.newCachedThreadPool());
            server.start();
            return server;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
