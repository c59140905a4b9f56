package peer;

import java.io.BufferedReader;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import peer.Deadlines.Deadline;

/** Speaks the driver protocol described in harness/deadline_peers.py. */
public final class Driver {
    private static final int BATCH = 1000;
    private static final String PAYLOAD = System.getenv("PAYLOAD");

    public static void main(String[] args) throws Exception {
        int port = Integer.parseInt(System.getenv("STORE_PORT"));
        Deadlines deadlines =
                switch (args[0]) {
                    case "expiry" -> new KeyExpiry(port);
                    case "redisson" -> new RedissonQueue(port);
                    case "db-scheduler" -> new DbScheduler(port);
                    default -> throw new IllegalArgumentException("unknown peer " + args[0]);
                };
        if (args[1].equals("produce")) {
            produce(deadlines);
        } else {
            consume(deadlines);
        }
    }

    private static void produce(Deadlines deadlines) throws IOException {
        var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        List<Deadline> batch = new ArrayList<>();
        System.out.println("ready");
        for (String line = input.readLine(); line != null; line = input.readLine()) {
            if (!line.isEmpty()) {
                String[] fields = line.split(" ");
                batch.add(new Deadline(fields[0], Long.parseLong(fields[1])));
            }
            if (batch.size() == BATCH || line.isEmpty() && !batch.isEmpty()) {
                deadlines.schedule(batch, PAYLOAD);
                batch.clear();
            }
            if (line.isEmpty()) {
                System.out.println("stored");
            }
        }
    }

    private static void consume(Deadlines deadlines) throws IOException, InterruptedException {
        long handlerMillis = Long.parseLong(System.getenv("HANDLER_MS"));
        try (var log = new FileOutputStream(System.getenv("EVENT_LOG"), true)) {
            deadlines.consume((id, payload) -> handle(id, payload, handlerMillis, log));
            System.out.println("ready");
            Thread.currentThread().join();
        }
    }

    private static void handle(String id, String payload, long handlerMillis, OutputStream log) {
        if (!PAYLOAD.equals(payload)) {
            System.err.println("wrong payload for " + id + ": " + payload);
            Runtime.getRuntime().halt(1);
        }
        try {
            if (handlerMillis > 0) {
                Thread.sleep(handlerMillis);
            }
            Instant now = Instant.now();
            long micros = now.getEpochSecond() * 1_000_000 + now.getNano() / 1000;
            log.write((id + " " + micros + "\n").getBytes(StandardCharsets.UTF_8));
        } catch (IOException | InterruptedException failure) {
            throw new IllegalStateException(failure);
        }
    }
}
