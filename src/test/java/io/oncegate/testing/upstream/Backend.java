package io.oncegate.testing.upstream;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import javax.net.ServerSocketFactory;

/** One instance of an upstream on loopback: a bare HTTP/1.1 server, so that a test decides every byte and every close. */
public final class Backend implements AutoCloseable {
    private final ServerSocket listener;
    private final Handler handler;
    private final Set<Socket> connections = ConcurrentHashMap.newKeySet();
    private final Thread acceptor = new Thread(this::accept, "backend");
    private volatile boolean closing;

    public interface Handler {
        void handle(Call call) throws Exception;
    }

    public Backend(Handler handler) {
        this(handler, "127.0.0.1", 0, ServerSocketFactory.getDefault());
    }

    public Backend(Handler handler, int port) {
        this(handler, "127.0.0.1", port, ServerSocketFactory.getDefault());
    }

    public Backend(Handler handler, String address, int port, ServerSocketFactory sockets) {
        this.handler = handler;
        try {
            listener = sockets.createServerSocket();
            listener.bind(new InetSocketAddress(address, port), 2_048);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        acceptor.setDaemon(true);
        acceptor.start();
    }

    /** A free port below the ephemeral range, so that no outgoing connection takes it while its server is down. */
    public static int stablePort() {
        while (true) {
            try (var trial =
                    new Backend(Call::hangUp, ThreadLocalRandom.current().nextInt(12_000, 20_000))) {
                return trial.port();
            } catch (UncheckedIOException taken) {
                // Another is drawn.
            }
        }
    }

    public int port() {
        return listener.getLocalPort();
    }

    public String url() {
        return "http://127.0.0.1:" + port();
    }

    public boolean isConnectedTo(int clientPort) {
        return connections.stream().anyMatch(socket -> socket.getPort() == clientPort);
    }

    /** Stops listening, ends each connection with {@code Connection: close}, and waits for the idle ones to be closed. */
    public void drain() throws InterruptedException {
        closing = true;
        stopListening();
        while (!connections.isEmpty()) {
            Thread.sleep(5);
        }
    }

    @Override
    public void close() {
        stopListening();
        connections.forEach(Backend::quietly);
    }

    boolean isClosing() {
        return closing;
    }

    private void stopListening() {
        quietly(listener);
        try {
            acceptor.join();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void accept() {
        try {
            while (true) {
                Socket socket = listener.accept();
                connections.add(socket);
                var thread = new Thread(null, () -> serve(socket), "backend-connection", 256 << 10);
                thread.setDaemon(true);
                thread.start();
            }
        } catch (IOException closed) {
            // That is how it ends.
        }
    }

    private void serve(Socket socket) {
        try (socket) {
            socket.setTcpNoDelay(true);
            var in = new BufferedInputStream(socket.getInputStream());
            while (!socket.isClosed()) {
                handler.handle(new Call(this, socket, in));
            }
        } catch (Exception ended) {
            // A closed connection is how each of these threads ends.
        } finally {
            connections.remove(socket);
        }
    }

    private static void quietly(AutoCloseable socket) {
        try {
            socket.close();
        } catch (Exception alreadyBroken) {
            // It is closed either way.
        }
    }
}
