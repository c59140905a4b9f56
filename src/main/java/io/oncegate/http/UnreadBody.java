package io.oncegate.http;

import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServerRequest;

/** Many clients read an answer only after they have sent everything, so a body that nobody needs is read away. */
public final class UnreadBody {
    private static final long MAX_DISCARDED = 64L << 20;

    private UnreadBody() {}

    public static void discard(HttpServerRequest request) {
        if (request.isEnded()) {
            return;
        }
        long enough = request.bytesRead() + MAX_DISCARDED;
        request.handler(ignored -> {
                    if (request.bytesRead() > enough) {
                        Vertx.currentContext()
                                .runOnContext(later -> request.connection().close());
                    }
                })
                .resume();
    }
}
