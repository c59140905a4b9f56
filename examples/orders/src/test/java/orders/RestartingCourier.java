package orders;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.quarkus.test.common.QuarkusTestResourceLifecycleManager;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** A courier that answers the first booking under each key with 503. */
public class RestartingCourier implements QuarkusTestResourceLifecycleManager {
    static final Map<String, Integer> BOOKINGS = new ConcurrentHashMap<>();

    private HttpServer server;

    @Override
    public Map<String, String> start() {
        try {
            server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        server.createContext("/pickups", RestartingCourier::book);
        server.start();
        return Map.of(
                "quarkus.rest-client.courier.url",
                "http://127.0.0.1:" + server.getAddress().getPort());
    }

    @Override
    public void stop() {
        server.stop(0);
    }

    private static void book(HttpExchange exchange) throws IOException {
        int count = BOOKINGS.merge(exchange.getRequestHeaders().getFirst("Idempotency-Key"), 1, Integer::sum);
        exchange.sendResponseHeaders(count == 1 ? 503 : 204, -1);
        exchange.close();
    }
}
