package io.oncegate.rules;

import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;

/** Typed joins and loops of futures. */
public final class Futures {
    private Futures() {}

    /** The results in order, or one of the failures; either way only when all have ended. */
    public static <T> Future<List<T>> all(List<Future<T>> futures) {
        return Future.join(futures).map(joined -> joined.list());
    }

    /** Takes steps while the state asks for more. Recursion would nest a future for each, and overflow the stack. */
    public static <S> Future<S> repeat(S first, Predicate<S> more, Function<S, Future<S>> step) {
        if (!more.test(first)) {
            return Future.succeededFuture(first);
        }
        Promise<S> last = Promise.promise();
        repeat(first, more, step, last);
        return last.future();
    }

    private static <S> void repeat(S state, Predicate<S> more, Function<S, Future<S>> step, Promise<S> last) {
        if (more.test(state)) {
            Future.succeededFuture(state).compose(step).onComplete(next -> repeat(next, more, step, last), last::fail);
        } else {
            last.complete(state);
        }
    }
}
