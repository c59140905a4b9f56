package io.oncegate.gateway;

import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.streams.Pipe;
import io.vertx.core.streams.ReadStream;
import io.vertx.core.streams.WriteStream;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** The body of a request or an answer: its start in memory, and unless that is all, the paused stream of the rest. */
final class Body {
    private Buffer start = Buffer.buffer(0);
    private boolean copied;
    private @Nullable ReadStream<Buffer> rest;
    private @Nullable Throwable failure;

    private Body(@Nullable ReadStream<Buffer> rest) {
        this.rest = rest;
    }

    static Body none() {
        return new Body(null);
    }

    static Body unread(ReadStream<Buffer> stream) {
        Body body = new Body(stream);
        stream.pause().exceptionHandler(failure -> body.failure = failure);
        return body;
    }

    /** Reads to the end, or until {@code hasRoom} says no to the length so far. Fails if the stream breaks first. */
    static Future<Body> gather(ReadStream<Buffer> stream, IntPredicate hasRoom) {
        Body body = new Body(stream);
        Promise<Body> gathered = Promise.promise();
        stream.exceptionHandler(failure -> {
            body.failure = failure;
            gathered.tryFail(failure);
        });
        stream.endHandler(end -> {
            body.rest = null;
            gathered.tryComplete(body);
        });
        stream.handler(chunk -> {
            body.append(chunk);
            if (!hasRoom.test(body.start.length())) {
                stream.pause();
                gathered.tryComplete(body);
            }
        });
        return gathered.future();
    }

    boolean isWhole() {
        return rest == null;
    }

    Buffer start() {
        return start;
    }

    /** Writes all of it with back-pressure, once. If it breaks, the destination is not ended, so that it can tell. */
    Future<Void> writeTo(WriteStream<Buffer> destination) {
        if (rest == null) {
            return destination.end(start);
        }
        if (failure != null) {
            return Future.failedFuture(failure);
        }
        Pipe<Buffer> pipe = rest.pipe().endOnFailure(false);
        // Even when it is empty this sends the head, for which the reader of an event stream waits.
        destination.write(start);
        start = Buffer.buffer(0);
        return pipe.to(destination);
    }

    /** Most bodies come in one chunk, which is not copied. */
    private void append(Buffer chunk) {
        if (start.length() == 0) {
            start = chunk;
            return;
        }
        if (!copied) {
            copied = true;
            start = Buffer.buffer(2 * (start.length() + chunk.length())).appendBuffer(start);
        }
        start.appendBuffer(chunk);
    }
}
