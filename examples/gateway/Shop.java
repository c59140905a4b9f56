import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/** A shop that knows nothing of Oncegate. Every POST is a charge, which takes two seconds; a GET counts them. */
public class Shop {
    public static void main(String[] arguments) throws IOException {
        AtomicInteger charges = new AtomicInteger();
        HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
        server.setExecutor(Executors.newCachedThreadPool());
        server.createContext("/charges", exchange -> {
            String answer = "charges: " + charges.get();
            if (exchange.getRequestMethod().equals("POST")) {
                answer = "receipt " + charges.incrementAndGet();
                LockSupport.parkNanos(2_000_000_000L);
            }
            byte[] body = (answer + "\n").getBytes(StandardCharsets.UTF_8);
            exchange.sendResponseHeaders(200, body.length);
            exchange.getResponseBody().write(body);
            exchange.close();
        });
        server.start();
        System.out.println(
                "The shop listens on http://127.0.0.1:" + server.getAddress().getPort());
    }
}
