package io.oncegate.api;

import io.oncegate.Refusal;
import io.oncegate.RefusedException;
import io.oncegate.http.Problems;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.RoutingContext;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Reads request bodies into memory, within a limit for each and a budget for all that are on their way. */
final class Bodies {
    private static final byte[] EMPTY = {};
    private static final long MAX_DISCARDED = 64L << 20;
    private static final long PATIENCE_MS = 60_000;

    /** A body is copied several times on its way to the store and back. */
    private final long budget = Math.max(
            ApiFront.MAX_BATCH_BODY, Math.min(256L << 20, Runtime.getRuntime().maxMemory() / 12));

    private final AtomicLong arriving = new AtomicLong();

    Future<byte[]> read(RoutingContext routing, int limit) {
        HttpServerRequest request = routing.request();
        String length = request.getHeader(HttpHeaders.CONTENT_LENGTH);
        if (length != null && Long.parseLong(length) > limit) {
            throw tooLarge(limit);
        }
        if (request.isEnded()) {
            return Future.succeededFuture(EMPTY);
        }
        if (request.headers().contains(HttpHeaders.EXPECT, HttpHeaders.CONTINUE, true)) {
            request.headers().remove(HttpHeaders.EXPECT);
            request.response().writeContinue();
        }
        Reading reading = new Reading(routing, limit);
        request.handler(reading::add)
                .endHandler(end -> reading.end())
                .exceptionHandler(reading::cutOff)
                .resume();
        return reading.body.future();
    }

    /** Many clients read an answer only after they have sent everything, so a refused body is read away. */
    static void discardRest(HttpServerRequest request) {
        if (request.isEnded()) {
            return;
        }
        request.handler(ignored -> {
                    if (request.bytesRead() > MAX_DISCARDED) {
                        request.connection().close();
                    }
                })
                .resume();
    }

    private static RefusedException tooLarge(int limit) {
        return new RefusedException(Refusal.TOO_LARGE, "The body is over " + (limit >> 20) + " MiB: send less.");
    }

    private final class Reading {
        private final RoutingContext routing;
        private final int limit;
        private final Promise<byte[]> body = Promise.promise();
        private @Nullable Buffer received;
        private long charged;

        Reading(RoutingContext routing, int limit) {
            this.routing = routing;
            this.limit = limit;
        }

        /** Most bodies come in one chunk, which is neither copied nor counted. */
        void add(Buffer chunk) {
            if (received == null) {
                received = chunk;
                return;
            }
            if (charged == 0) {
                received = Buffer.buffer().appendBuffer(received);
                long timer = routing.vertx()
                        .setTimer(
                                PATIENCE_MS,
                                id -> routing.request().connection().close());
                body.future().onComplete(ended -> {
                    routing.vertx().cancelTimer(timer);
                    arriving.addAndGet(-charged);
                });
            }
            charged += chunk.length();
            long inMemory = arriving.addAndGet(chunk.length());
            if (received.length() + chunk.length() > limit) {
                body.tryFail(tooLarge(limit));
            } else if (inMemory > budget) {
                body.tryFail(Problems.overloaded("too many uploads are under way"));
            } else {
                received.appendBuffer(chunk);
            }
        }

        void end() {
            if (received != null && received.length() > limit) {
                body.tryFail(tooLarge(limit));
            } else if (!body.future().isComplete()) {
                body.complete(received == null ? EMPTY : received.getBytes());
            }
        }

        void cutOff(Throwable cause) {
            body.tryFail(new RefusedException(Refusal.INVALID_REQUEST, "The body did not arrive whole."));
        }
    }
}
