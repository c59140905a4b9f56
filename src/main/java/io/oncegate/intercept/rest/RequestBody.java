package io.oncegate.intercept.rest;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quarkus.vertx.http.runtime.VertxHttpRecorder;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import io.vertx.ext.web.FileUpload;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.WebApplicationException;
import jakarta.ws.rs.core.Response;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Consumer;
import org.jboss.resteasy.reactive.server.core.ResteasyReactiveRequestContext;
import org.jboss.resteasy.reactive.server.spi.ServerHttpRequest;

/** Reads a whole body, within the app's {@code quarkus.http.limits.max-body-size}, and leaves it for the method. */
final class RequestBody implements ServerHttpRequest.ReadCallback {
    private final ResteasyReactiveRequestContext request;
    private final Consumer<byte[]> whole;
    private final long limit;
    private final ByteArrayOutputStream read = new ByteArrayOutputStream(0);
    private boolean refused;

    interface Step {
        void run() throws Exception;
    }

    private RequestBody(ResteasyReactiveRequestContext request, RoutingContext routing, Consumer<byte[]> whole) {
        this.request = request;
        this.whole = whole;
        this.limit = routing.get(VertxHttpRecorder.MAX_REQUEST_SIZE_KEY, Long.MAX_VALUE);
    }

    /** The request's next handler runs once the consumer has. */
    static void read(ResteasyReactiveRequestContext request, RoutingContext routing, Consumer<byte[]> whole)
            throws Exception {
        RequestBody body = new RequestBody(request, routing, whole);
        boolean ended = request.serverRequest().isRequestEnded();
        if (ended && !request.hasInputStream() && routing.body().buffer() == null) {
            blocking(request, () -> whole.accept(parsedForm(routing)));
        } else if (ended || request.hasInputStream() || !Context.isOnEventLoopThread()) {
            blocking(request, () -> {
                try (InputStream stream = request.getInputStream()) {
                    body.handOver(stream.readAllBytes());
                }
            });
        } else {
            request.suspend();
            request.serverRequest().setReadListener(body);
        }
    }

    /** Runs a step where it may block; the request then goes on where it was. */
    static void blocking(ResteasyReactiveRequestContext request, Step step) throws Exception {
        if (!Context.isOnEventLoopThread()) {
            step.run();
            return;
        }
        request.suspend();
        Vertx.currentContext()
                .executeBlocking(
                        () -> {
                            step.run();
                            return request;
                        },
                        false)
                .onComplete(done -> request.resume(), failure -> request.resume(failure, true));
    }

    @Override
    public void data(ByteBuffer chunk) {
        if (refused) {
            return;
        }
        if (read.size() + (long) chunk.remaining() > limit) {
            refused = true;
            request.resume(
                    new WebApplicationException(
                            Response.status(413).header("Connection", "close").build()),
                    true);
            return;
        }
        byte[] bytes = new byte[chunk.remaining()];
        chunk.get(bytes);
        read.writeBytes(bytes);
    }

    @Override
    public void done() {
        if (!refused) {
            handOver(read.toByteArray());
            request.resume();
        }
    }

    private void handOver(byte[] bytes) {
        request.setInputStream(new ByteArrayInputStream(bytes));
        whole.accept(bytes);
    }

    /** A Vert.x body handler before Quarkus REST keeps only the fields and files of a multipart body. */
    private static byte[] parsedForm(RoutingContext routing) throws IOException {
        ByteArrayOutputStream form = new ByteArrayOutputStream();
        for (Map.Entry<String, String> field : routing.request().formAttributes()) {
            add(form, field.getKey(), field.getValue().getBytes(UTF_8));
        }
        for (FileUpload file : routing.fileUploads()) {
            add(form, file.name() + "\n" + file.fileName(), Files.readAllBytes(Path.of(file.uploadedFileName())));
        }
        return form.toByteArray();
    }

    private static void add(ByteArrayOutputStream form, String name, byte[] content) {
        form.writeBytes((name.length() + ":" + name + content.length + ":").getBytes(UTF_8));
        form.writeBytes(content);
    }
}
