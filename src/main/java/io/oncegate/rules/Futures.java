package io.oncegate.rules;

import io.vertx.core.Future;
import java.util.List;

/** Typed joins of futures. */
public final class Futures {
    private Futures() {}

    /** The results in order, or one of the failures; either way only when all have ended. */
    public static <T> Future<List<T>> all(List<Future<T>> futures) {
        return Future.join(futures).map(joined -> joined.list());
    }
}
