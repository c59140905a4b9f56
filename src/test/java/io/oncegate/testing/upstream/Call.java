package io.oncegate.testing.upstream;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A request as a {@link Backend} got it, and the means to answer it well or badly. */
public final class Call {
    public final String method;
    public final String target;
    public final Backend backend;

    /** Tells connections apart. */
    public final int clientPort;

    private final Socket socket;
    private final InputStream in;
    private final Map<String, List<String>> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private volatile byte[] body;

    Call(Backend backend, Socket socket, InputStream in) throws IOException {
        this.backend = backend;
        this.socket = socket;
        this.in = in;
        clientPort = socket.getPort();
        String[] start = line().split(" ", -1);
        method = start[0];
        target = start[1];
        for (String line = line(); !line.isEmpty(); line = line()) {
            String[] field = line.split(":", 2);
            headers.computeIfAbsent(field[0], name -> new ArrayList<>()).add(field[1].strip());
        }
    }

    public String header(String name) {
        return headers.containsKey(name) ? String.join(", ", headers.get(name)) : null;
    }

    public byte[] body() throws IOException {
        if (body == null) {
            var bytes = new ByteArrayOutputStream();
            copyBodyTo(bytes);
            body = bytes.toByteArray();
        }
        return body;
    }

    public String text() throws IOException {
        return new String(body(), UTF_8);
    }

    /** Fails unless the body arrives whole. */
    public void copyBodyTo(OutputStream out) throws IOException {
        if (header("Transfer-Encoding") == null) {
            copy(header("Content-Length") == null ? 0 : Long.parseLong(header("Content-Length")), out);
            return;
        }
        long size;
        do {
            size = Long.parseLong(line(), 16);
            copy(size, out);
            line();
        } while (size > 0);
    }

    public void answer(int status, String text, String... headerLines) throws IOException {
        answer(status, text.getBytes(UTF_8), headerLines);
    }

    public void answer(int status, byte[] bytes, String... headerLines) throws IOException {
        boolean last = backend.isClosing();
        var message = new ByteArrayOutputStream();
        var head = new StringBuilder("HTTP/1.1 " + status + " Answer\r\n");
        for (String line : headerLines) {
            head.append(line).append("\r\n");
        }
        head.append(last ? "Connection: close\r\n" : "");
        head.append(status == 204 ? "" : "Content-Length: " + bytes.length + "\r\n");
        message.writeBytes(head.append("\r\n").toString().getBytes(ISO_8859_1));
        message.writeBytes(method.equals("HEAD") ? new byte[0] : bytes);
        message.writeTo(out());
        if (last) {
            hangUp();
        }
    }

    /** Sends these bytes as they are, one for each character. */
    public void write(String bytes) throws IOException {
        out().write(bytes.getBytes(ISO_8859_1));
    }

    public OutputStream out() throws IOException {
        return socket.getOutputStream();
    }

    public void hangUp() throws IOException {
        socket.close();
    }

    public void hangUpWhenIdleFor(int millis) throws IOException {
        socket.setSoTimeout(millis);
    }

    /** Says nothing until the other side closes the connection. */
    public void stall() throws IOException {
        in.transferTo(OutputStream.nullOutputStream());
        hangUp();
    }

    private void copy(long length, OutputStream out) throws IOException {
        byte[] buffer = new byte[(int) Math.min(length, 1 << 16)];
        for (long left = length; left > 0; ) {
            int read = in.read(buffer, 0, (int) Math.min(left, buffer.length));
            if (read < 0) {
                throw new EOFException();
            }
            out.write(buffer, 0, read);
            left -= read;
        }
    }

    private String line() throws IOException {
        var line = new StringBuilder();
        for (int next = in.read(); next != '\n'; next = in.read()) {
            if (next < 0) {
                throw new EOFException();
            }
            line.append((char) next);
        }
        return line.toString().strip();
    }
}
