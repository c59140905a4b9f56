package io.oncegate.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/** A real {@code redis-server} from PATH, on a free loopback port, with an append-only file in a temporary folder. */
public final class RedisServer implements AutoCloseable {
    private final Scratch folder = Scratch.create();
    private final List<String> extraOptions;
    private volatile int port;
    private volatile Child process;

    private RedisServer(List<String> extraOptions) {
        this.extraOptions = extraOptions;
    }

    /** Options are words of the command line, as in {@code start("--maxmemory", "8mb")}; they override the defaults. */
    public static RedisServer start(String... extraOptions) {
        var server = new RedisServer(List.of(extraOptions));
        for (int attempt = 0; attempt < 10; attempt++) {
            // Below the ephemeral range, so that no outgoing connection takes the port during a restart.
            server.port = ThreadLocalRandom.current().nextInt(20_000, 32_000);
            if (server.launch()) {
                return server;
            }
        }
        server.close();
        throw new AssertionError("redis-server did not start:\n" + server.process.output());
    }

    public int port() {
        return port;
    }

    public String url() {
        return "redis://127.0.0.1:" + port;
    }

    /** Sends one command. The reply is a String (a character a byte), a Long, a List or null; an error is thrown. */
    public Object call(String... command) {
        var request = new StringBuilder("*" + command.length + "\r\n");
        for (String word : command) {
            request.append("$" + word.getBytes(UTF_8).length + "\r\n" + word + "\r\n");
        }
        try (var socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            socket.setSoTimeout((int) Wait.PATIENCE.toMillis());
            socket.getOutputStream().write(request.toString().getBytes(UTF_8));
            return reply(new BufferedInputStream(socket.getInputStream()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public List<String> keys() {
        return ((List<?>) call("KEYS", "*")).stream().map(String.class::cast).toList();
    }

    /** Everything that was ever written to it, one character a byte. */
    public String appendOnlyFile() {
        return folder.contents();
    }

    /** SIGSTOP: connections stay open and nothing answers. */
    public void pause() {
        process.signal("STOP");
    }

    public void resume() {
        process.signal("CONT");
    }

    /** SIGKILL. */
    public void kill() {
        process.kill();
    }

    /** Kills it if it runs, and starts it on the same port with the data that it had acknowledged. */
    public void restart() {
        kill();
        if (!launch()) {
            throw new AssertionError("redis-server did not start again:\n" + process.output());
        }
    }

    @Override
    public void close() {
        kill();
        folder.close();
    }

    private boolean launch() {
        var command = new ArrayList<>(List.of("redis-server", "--bind", "127.0.0.1", "--port", String.valueOf(port)));
        // Redis writes the file before it replies, so even without fsync a SIGKILL loses nothing.
        command.addAll(List.of("--save", "", "--appendonly", "yes", "--appendfsync", "no"));
        command.addAll(List.of("--auto-aof-rewrite-percentage", "0"));
        command.addAll(extraOptions);
        process =
                Child.start(new ProcessBuilder(command).directory(folder.path().toFile()));
        Wait.until(
                "redis-server is ready or has given up",
                () -> process.hasEnded() || process.output().contains("Ready to accept connections"));
        return !process.hasEnded();
    }

    private static Object reply(InputStream in) throws IOException {
        String line = line(in);
        String rest = line.substring(1);
        return switch (line.charAt(0)) {
            case '+' -> rest;
            case ':' -> Long.valueOf(rest);
            case '$' -> rest.equals("-1") ? null : bulk(in, Integer.parseInt(rest));
            case '*' -> array(in, Integer.parseInt(rest));
            default -> throw new IllegalStateException("Redis answered " + line);
        };
    }

    private static String bulk(InputStream in, int length) throws IOException {
        return new String(in.readNBytes(length + 2), 0, length, ISO_8859_1);
    }

    private static List<Object> array(InputStream in, int length) throws IOException {
        var items = new ArrayList<>();
        for (int i = 0; i < length; i++) {
            items.add(reply(in));
        }
        return items;
    }

    private static String line(InputStream in) throws IOException {
        var line = new StringBuilder();
        for (int next = in.read(); next != '\n'; next = in.read()) {
            if (next < 0) {
                throw new IOException("Redis closed the connection");
            }
            line.append((char) next);
        }
        return line.substring(0, line.length() - 1);
    }
}
