package io.oncegate.intercept.rest;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerResponse;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import org.jboss.logging.Logger;
import org.jboss.resteasy.reactive.server.core.ResteasyReactiveRequestContext;
import org.jboss.resteasy.reactive.server.spi.ServerHttpResponse;
import org.jspecify.annotations.Nullable;

/**
 * A response that the app's writers write to as ever, but that ends only at {@link #send}. Status and headers go to the
 * real response, which does not send them until then. A streamed body that outgrows the limit is passed on as it comes.
 */
final class Rendering implements ServerHttpResponse {
    private static final Logger LOG = Logger.getLogger(Rendering.class);

    private final ServerHttpResponse real;
    private final int limit;
    private final ResteasyReactiveRequestContext standIn;
    private @Nullable Consumer<ResteasyReactiveRequestContext> encodeHeaders;
    private byte @Nullable [] whole;
    private final ByteArrayOutputStream streamed = new ByteArrayOutputStream(0);
    private @Nullable OutputStream overflow;
    private @Nullable Runnable sendLargeFile;

    Rendering(ResteasyReactiveRequestContext request, int limit) {
        this.real = request.serverResponse();
        this.limit = limit;
        this.standIn = new StandIn(request, this);
    }

    /** What the writer is to be given in place of the request. */
    ResteasyReactiveRequestContext request() {
        return standIn;
    }

    /** To be called when the writer is done. Returns the body, or null if it is too large to be at hand. */
    byte @Nullable [] finish() {
        commitHeaders();
        if (whole == null && overflow == null && sendLargeFile == null) {
            whole = streamed.toByteArray();
        }
        return whole;
    }

    void send(HttpServerResponse response) {
        if (whole != null && !response.closed()) {
            response.end(Buffer.buffer(whole));
        } else if (sendLargeFile != null && !response.closed()) {
            sendLargeFile.run();
        } else if (overflow != null) {
            try {
                overflow.close();
            } catch (IOException gone) {
                LOG.debug("The client left before the end of its answer", gone);
            }
        }
    }

    @Override
    public ServerHttpResponse end() {
        return this;
    }

    @Override
    public ServerHttpResponse end(byte[] data) {
        whole = data;
        return this;
    }

    @Override
    public ServerHttpResponse end(String data) {
        return end(data.getBytes(UTF_8));
    }

    @Override
    public ServerHttpResponse sendFile(String path, long offset, long length) {
        if (length > limit) {
            sendLargeFile = () -> real.sendFile(path, offset, length);
            return this;
        }
        try (InputStream file = Files.newInputStream(Path.of(path))) {
            file.skipNBytes(offset);
            return end(file.readNBytes((int) length));
        } catch (IOException unreadable) {
            throw new UncheckedIOException(unreadable);
        }
    }

    @Override
    public OutputStream createResponseOutputStream() {
        return new OutputStream() {
            @Override
            public void write(int value) throws IOException {
                sinkFor(1).write(value);
            }

            @Override
            public void write(byte[] bytes, int start, int length) throws IOException {
                sinkFor(length).write(bytes, start, length);
            }
        };
    }

    @Override
    public ServerHttpResponse write(byte[] data, Consumer<Throwable> written) {
        throw piecewise();
    }

    @Override
    public CompletionStage<Void> write(byte[] data) {
        throw piecewise();
    }

    @Override
    public ServerHttpResponse addDrainHandler(Runnable onDrain) {
        throw piecewise();
    }

    @Override
    public void setPreCommitListener(@Nullable Consumer<ResteasyReactiveRequestContext> task) {
        encodeHeaders = task;
    }

    @Override
    public ServerHttpResponse setStatusCode(int code) {
        real.setStatusCode(code);
        return this;
    }

    @Override
    public ServerHttpResponse addResponseHeader(CharSequence name, CharSequence value) {
        real.addResponseHeader(name, value);
        return this;
    }

    @Override
    public ServerHttpResponse setResponseHeader(CharSequence name, CharSequence value) {
        real.setResponseHeader(name, value);
        return this;
    }

    @Override
    public ServerHttpResponse setResponseHeader(CharSequence name, Iterable<CharSequence> values) {
        real.setResponseHeader(name, values);
        return this;
    }

    @Override
    public ServerHttpResponse setChunked(boolean chunked) {
        real.setChunked(chunked);
        return this;
    }

    @Override
    public ServerHttpResponse addCloseHandler(Runnable onClose) {
        real.addCloseHandler(onClose);
        return this;
    }

    @Override
    public Iterable<Map.Entry<String, String>> getAllResponseHeaders() {
        return real.getAllResponseHeaders();
    }

    @Override
    public String getResponseHeader(String name) {
        return real.getResponseHeader(name);
    }

    @Override
    public void removeResponseHeader(String name) {
        real.removeResponseHeader(name);
    }

    @Override
    public boolean headWritten() {
        return real.headWritten();
    }

    /** A client that has left is still to find its answer stored. */
    @Override
    public boolean closed() {
        return overflow != null && real.closed();
    }

    @Override
    public boolean isWriteQueueFull() {
        return false;
    }

    @Override
    public void reset() {
        real.reset();
    }

    private OutputStream sinkFor(int length) throws IOException {
        if (overflow == null && streamed.size() + (long) length > limit) {
            commitHeaders();
            overflow = real.createResponseOutputStream();
            streamed.writeTo(overflow);
        }
        return overflow == null ? streamed : overflow;
    }

    private void commitHeaders() {
        Consumer<ResteasyReactiveRequestContext> task = encodeHeaders;
        encodeHeaders = null;
        if (task != null) {
            task.accept(standIn);
        }
    }

    private static UnsupportedOperationException piecewise() {
        return new UnsupportedOperationException(
                "An @Idempotent answer cannot be written after its writer has returned");
    }
}
