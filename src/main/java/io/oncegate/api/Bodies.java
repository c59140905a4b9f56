package io.oncegate.api;

import io.oncegate.Refusal;
import io.oncegate.RefusedException;
import io.oncegate.http.BodyMemory;
import io.oncegate.http.Problems;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.RoutingContext;
import java.util.Arrays;

/** Reads request bodies into memory, within a limit for each and a budget for all that are being served. */
final class Bodies {
    private static final byte[] EMPTY = {};
    private static final long PATIENCE_MS = 60_000;

    private final BodyMemory memory = new BodyMemory();

    Future<byte[]> read(RoutingContext routing, int limit) {
        HttpServerRequest request = routing.request();
        if (request.isEnded()) {
            return Future.succeededFuture(EMPTY);
        }
        Reading reading = new Reading(routing, limit);
        String declared = request.getHeader(HttpHeaders.CONTENT_LENGTH);
        // All the room at once: bodies that each got only a part would all be refused in the end.
        reading.makeRoom(declared == null ? 0 : Long.parseLong(declared.strip()), 0);
        if (request.headers().contains(HttpHeaders.EXPECT, HttpHeaders.CONTINUE, true)) {
            request.headers().remove(HttpHeaders.EXPECT);
            request.response().writeContinue();
        }
        request.handler(reading::add)
                .endHandler(end -> reading.end())
                .exceptionHandler(reading::cutOff)
                .resume();
        return reading.body.future();
    }

    private final class Reading {
        private final RoutingContext routing;
        private final int limit;
        private final Promise<byte[]> body = Promise.promise();
        private final BodyMemory.Share share = memory.new Share();
        private byte[] bytes = EMPTY;
        private int length;

        Reading(RoutingContext routing, int limit) {
            this.routing = routing;
            this.limit = limit;
        }

        void makeRoom(long needed, int spare) {
            if (needed <= bytes.length) {
                return;
            }
            if (needed > limit) {
                throw new RefusedException(Refusal.TOO_LARGE, "The body is over " + (limit >> 20) + " MiB: send less.");
            }
            int size = (int) Math.min(needed + spare, limit);
            if (!share.growTo(size)) {
                throw Problems.overloaded("too many large bodies are under way");
            }
            if (bytes.length <= BodyMemory.FREE && size > BodyMemory.FREE) {
                routing.addEndHandler(answered -> share.release());
                // A client that stalls must not keep its share.
                long timer = routing.vertx()
                        .setTimer(
                                PATIENCE_MS,
                                id -> routing.request().connection().close());
                body.future().onComplete(ended -> routing.vertx().cancelTimer(timer));
            }
            bytes = Arrays.copyOf(bytes, size);
        }

        void add(Buffer chunk) {
            try {
                makeRoom((long) length + chunk.length(), length);
                chunk.getBytes(bytes, length);
                length += chunk.length();
            } catch (RefusedException refused) {
                body.tryFail(refused);
            }
        }

        void end() {
            body.tryComplete(length == bytes.length ? bytes : Arrays.copyOf(bytes, length));
        }

        void cutOff(Throwable cause) {
            body.tryFail(new RefusedException(Refusal.INVALID_REQUEST, "The body did not arrive whole."));
        }
    }
}
