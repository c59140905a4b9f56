package io.oncegate.intercept;

import io.quarkus.arc.Arc;
import io.quarkus.arc.InjectableContext.ContextState;
import io.quarkus.arc.ManagedContext;
import io.smallrye.mutiny.Uni;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import jakarta.interceptor.InvocationContext;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Lets a guard be written once, as futures, whether the method blocks or returns a Uni or a CompletionStage. */
final class Invocation {
    /** Asks for leave to run the method, and returns what to do around it. */
    interface Guard {
        Future<Function<Future<Object>, Future<Object>>> admit();
    }

    private Invocation() {}

    static @Nullable Object guarded(InvocationContext call, Guard guard) throws Exception {
        Class<?> type = call.getMethod().getReturnType();
        if (type == Uni.class) {
            return Uni.createFrom().completionStage(() -> runAsync(call, guard));
        }
        if (type == CompletionStage.class || type == CompletableFuture.class) {
            return runAsync(call, guard);
        }
        Function<Future<Object>, Future<Object>> around = await(guard.admit());
        Promise<Object> work = Promise.promise();
        Future<Object> guarded = around.apply(work.future());
        try {
            work.complete(call.proceed());
        } catch (Throwable failure) {
            work.fail(failure);
        }
        return await(guarded);
    }

    /** Cancelling the returned future, as a client that hangs up does, stops neither the work nor the guard. */
    private static CompletableFuture<Object> runAsync(InvocationContext call, Guard guard) {
        Context context = Vertx.currentContext();
        ContextState request = Arc.container().requestContext().getStateIfActive();
        Promise<Object> work = Promise.promise();
        return guard.admit()
                .compose(around -> {
                    Future<Object> guarded = around.apply(work.future());
                    if (context == null) {
                        proceed(call, request, work);
                    } else {
                        context.runOnContext(ignored -> proceed(call, request, work));
                    }
                    return guarded;
                })
                .toCompletionStage()
                .toCompletableFuture();
    }

    private static void proceed(InvocationContext call, @Nullable ContextState request, Promise<Object> work) {
        ManagedContext scope = Arc.container().requestContext();
        boolean entered = request != null && request.isValid() && !scope.isActive();
        if (entered) {
            scope.activate(request);
        }
        try {
            Object result = call.proceed();
            CompletionStage<?> stage =
                    result instanceof Uni<?> uni ? uni.subscribeAsCompletionStage() : (CompletionStage<?>) result;
            var unused = stage.whenComplete((value, failure) -> {
                if (failure == null) {
                    work.complete(value);
                } else {
                    work.fail(
                            failure instanceof CompletionException && failure.getCause() != null
                                    ? failure.getCause()
                                    : failure);
                }
            });
        } catch (Throwable failure) {
            work.tryFail(failure);
        } finally {
            if (entered) {
                scope.deactivate();
            }
        }
    }

    private static <T> T await(Future<T> future) throws Exception {
        if (Context.isOnEventLoopThread()) {
            throw new IllegalStateException("A guarded method on an event loop must return Uni or CompletionStage");
        }
        try {
            return future.toCompletionStage().toCompletableFuture().get();
        } catch (ExecutionException failed) {
            if (failed.getCause() instanceof Error error) {
                throw error;
            }
            throw failed.getCause() instanceof Exception cause ? cause : failed;
        }
    }
}
