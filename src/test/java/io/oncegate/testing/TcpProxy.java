package io.oncegate.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.HexFormat;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;

/** Stands between a client and a server on loopback, and can lose a reply after the server has acted. */
public final class TcpProxy implements AutoCloseable {
    private final ServerSocket listener;
    private final int serverPort;
    private final AtomicReference<String> marker = new AtomicReference<>();
    private final AtomicInteger dropped = new AtomicInteger();

    private TcpProxy(ServerSocket listener, int serverPort) {
        this.listener = listener;
        this.serverPort = serverPort;
    }

    public static TcpProxy to(int serverPort) {
        try {
            var proxy = new TcpProxy(new ServerSocket(0, 128, InetAddress.getLoopbackAddress()), serverPort);
            inThread(proxy::accept);
            return proxy;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public int port() {
        return listener.getLocalPort();
    }

    /** The next request that contains the text reaches the server; its connection breaks in place of the reply. */
    public void dropReplyTo(String text) {
        marker.set(text);
    }

    public int droppedReplies() {
        return dropped.get();
    }

    @Override
    public void close() throws IOException {
        listener.close();
    }

    private void accept() throws IOException {
        while (!listener.isClosed()) {
            Socket client = listener.accept();
            inThread(() -> serve(client));
        }
    }

    private void serve(Socket client) throws IOException {
        try (client;
                var server = new Socket(InetAddress.getLoopbackAddress(), serverPort)) {
            var doomed = new AtomicBoolean();
            inThread(() -> copy(client, server, request -> {
                String text = marker.get();
                if (text != null && mentions(request, text) && marker.compareAndSet(text, null)) {
                    doomed.set(true);
                }
                return true;
            }));
            copy(server, client, reply -> {
                boolean drop = doomed.get();
                dropped.addAndGet(drop ? 1 : 0);
                return !drop;
            });
        }
    }

    /** The MySQL store writes its values in hexadecimal. */
    private static boolean mentions(String request, String text) {
        return request.contains(text) || request.contains(HexFormat.of().formatHex(text.getBytes(ISO_8859_1)));
    }

    private static void copy(Socket from, Socket to, Predicate<String> passes) throws IOException {
        try (from;
                to) {
            to.setTcpNoDelay(true);
            byte[] buffer = new byte[65_536];
            int length = from.getInputStream().read(buffer);
            while (length >= 0 && passes.test(new String(buffer, 0, length, ISO_8859_1))) {
                to.getOutputStream().write(buffer, 0, length);
                length = from.getInputStream().read(buffer);
            }
        }
    }

    private static void inThread(SocketWork work) {
        var thread = new Thread(() -> {
            try {
                work.run();
            } catch (IOException expected) {
                // A closed socket is how each of these threads ends.
            }
        });
        thread.setDaemon(true);
        thread.start();
    }

    private interface SocketWork {
        void run() throws IOException;
    }
}
