package io.oncegate.intercept;

import io.quarkus.arc.Arc;
import io.quarkus.arc.InjectableContext.ContextState;
import io.quarkus.arc.ManagedContext;
import io.smallrye.mutiny.Uni;
import io.vertx.core.AsyncResult;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import jakarta.interceptor.InvocationContext;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Lets a guard be written once, as futures, whether the method blocks or returns a Uni or a CompletionStage. The method
 * runs where it would have: on its caller's thread if that may block, and otherwise in its caller's context.
 */
final class Invocation {
    /** What a guard makes of a call that it does not refuse. */
    sealed interface Leave {}

    /** The caller gets the method's outcome once {@code after} has completed. */
    record Run(Function<AsyncResult<Object>, Future<?>> after) implements Leave {}

    /** The caller gets this value, and the method is not run. */
    record Skip(@Nullable Object value) implements Leave {}

    static final Leave UNGUARDED = new Run(outcome -> Future.succeededFuture());

    private final InvocationContext call;
    private final io.smallrye.mutiny.@Nullable Context subscriber;
    private final Promise<Object> result = Promise.promise();

    private Invocation(InvocationContext call, io.smallrye.mutiny.@Nullable Context subscriber) {
        this.call = call;
        this.subscriber = subscriber;
    }

    static boolean isAsync(Class<?> returnType) {
        return returnType == Uni.class || returnType == CompletionStage.class || returnType == CompletableFuture.class;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // it is the intercepted method's result
    static @Nullable Object guarded(InvocationContext call, Supplier<Future<Leave>> guard) throws Exception {
        Class<?> type = call.getMethod().getReturnType();
        if (type == Uni.class) {
            // Not through a CompletableFuture, which would fill in a stack trace for every refusal and replay.
            return Uni.createFrom()
                    .emitter(subscriber -> new Invocation(call, subscriber.context())
                            .start(guard)
                            .onComplete(subscriber::complete, subscriber::fail));
        }
        if (isAsync(type)) {
            return new Invocation(call, null).start(guard).toCompletionStage().toCompletableFuture();
        }
        if (Context.isOnEventLoopThread()) {
            throw new IllegalStateException(
                    call.getMethod()
                            + " is guarded and was called on an event loop: let it return Uni or CompletionStage, or call it from a worker thread");
        }
        Leave leave = valueOf(await(guard.get()));
        if (!(leave instanceof Run run)) {
            return ((Skip) leave).value();
        }
        Future<Object> outcome;
        try {
            outcome = Future.succeededFuture(call.proceed());
        } catch (Throwable failure) {
            outcome = Future.failedFuture(failure);
        }
        await(run.after().apply(outcome));
        return valueOf(outcome);
    }

    /** Not to be interrupted: what is granted to a caller that has left would be held for ever. Every wait has its end. */
    static <T> Future<T> await(Future<T> future) {
        if (!future.isComplete()) {
            CompletableFuture<Boolean> ended = new CompletableFuture<>();
            future.onComplete(outcome -> ended.complete(true));
            ended.join();
        }
        return future;
    }

    /** A caller that cancels stops neither the work nor the guard. */
    private Future<Object> start(Supplier<Future<Leave>> guard) {
        Future<Leave> leave;
        try {
            leave = guard.get();
        } catch (RuntimeException refused) {
            leave = Future.failedFuture(refused);
        }
        Context context = Vertx.currentContext();
        if (leave.isComplete() || !Context.isOnEventLoopThread()) {
            proceed(await(leave));
        } else if (context == null) {
            leave.onComplete(this::proceed);
        } else {
            ContextState scope = Arc.container().requestContext().getStateIfActive();
            leave.onComplete(given -> context.runOnContext(ignored -> inScope(scope, () -> proceed(given))));
        }
        return result.future();
    }

    private void proceed(AsyncResult<Leave> leave) {
        if (leave.failed()) {
            result.fail(leave.cause());
        } else if (leave.result() instanceof Run run) {
            work().onComplete(outcome -> {
                Context context = Context.isOnEventLoopThread() ? Vertx.currentContext() : null;
                Future<?> settled = run.after().apply(outcome);
                if (settled.isComplete() || context == null) {
                    settled.onComplete(done -> result.handle(outcome));
                } else {
                    settled.onComplete(done -> context.runOnContext(ignored -> result.handle(outcome)));
                }
            });
        } else {
            result.complete(((Skip) leave.result()).value());
        }
    }

    private Future<Object> work() {
        Promise<Object> work = Promise.promise();
        try {
            Object returned = call.proceed();
            if (returned instanceof Uni<?> uni) {
                uni.subscribe().with(subscriber, work::complete, work::fail);
            } else if (returned instanceof CompletionStage<?> stage) {
                var unused = stage.whenComplete((value, failure) -> work.handle(
                        failure == null ? Future.succeededFuture(value) : Future.failedFuture(unwrapped(failure))));
            } else {
                work.complete();
            }
        } catch (Throwable failure) {
            work.tryFail(failure);
        }
        return work.future();
    }

    private static void inScope(@Nullable ContextState state, Runnable step) {
        ManagedContext scope = Arc.container().requestContext();
        boolean entered = state != null && state.isValid() && !scope.isActive();
        if (entered) {
            scope.activate(state);
        }
        try {
            step.run();
        } finally {
            if (entered) {
                scope.deactivate();
            }
        }
    }

    private static Throwable unwrapped(Throwable failure) {
        return failure instanceof CompletionException && failure.getCause() != null ? failure.getCause() : failure;
    }

    private static <T> T valueOf(Future<T> ended) throws Exception {
        Throwable failure = ended.cause();
        if (failure instanceof Error error) {
            throw error;
        }
        if (failure != null) {
            throw failure instanceof Exception exception ? exception : new CompletionException(failure);
        }
        return ended.result();
    }
}
