package io.oncegate.intercept.beans;

import io.oncegate.http.Problems;
import io.oncegate.rules.Limits;
import io.oncegate.rules.Wait;
import io.oncegate.store.StoreException;
import io.smallrye.mutiny.Uni;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.function.Function;
import java.util.function.Supplier;

/** Makes a Uni of a call to the rules. */
final class Calls {
    private Calls() {}

    /** A subscriber on an event loop goes on in its own context, where its session and request scope are. */
    static <T> Uni<T> uni(Supplier<Future<T>> call) {
        return Uni.createFrom().emitter(emitter -> {
            Context context = Context.isOnEventLoopThread() ? Vertx.currentContext() : null;
            call.get().onComplete(ended -> {
                Runnable emit = ended.succeeded()
                        ? () -> emitter.complete(ended.result())
                        : () -> emitter.fail(
                                ended.cause() instanceof StoreException outage
                                        ? Problems.refusalFor(outage)
                                        : ended.cause());
                if (context == null) {
                    emit.run();
                } else {
                    context.runOnContext(ignored -> emit.run());
                }
            });
        });
    }

    /** The wait ends when the subscriber cancels. */
    static <T> Uni<T> waiting(Duration time, Function<Wait, Future<T>> call) {
        return Uni.createFrom().deferred(() -> {
            Wait wait = new Wait(Limits.waitTime("wait", time));
            return uni(() -> call.apply(wait)).onCancellation().invoke(wait::abandon);
        });
    }

    static int limit(int limit) {
        if (limit < 1 || limit > Limits.MAX_COUNT) {
            throw Limits.invalid("limit", "must be between 1 and " + Limits.MAX_COUNT);
        }
        return limit;
    }
}
