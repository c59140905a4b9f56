package io.oncegate.intercept;

import io.oncegate.RefusedException;
import io.oncegate.SubmitLock;
import io.oncegate.http.Callers;
import io.oncegate.http.DuplicateSubmits;
import io.oncegate.http.SubmitLocks;
import io.oncegate.rules.Bits;
import io.quarkus.arc.Arc;
import io.quarkus.vertx.http.runtime.CurrentVertxRequest;
import io.vertx.core.AsyncResult;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.ext.web.RoutingContext;
import jakarta.annotation.Priority;
import jakarta.interceptor.AroundInvoke;
import jakarta.interceptor.Interceptor;
import jakarta.interceptor.InvocationContext;
import jakarta.ws.rs.WebApplicationException;
import jakarta.ws.rs.core.Response;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Runs after security (150) and outside transactions (200). */
@Interceptor
@SubmitLock
@Priority(Interceptor.Priority.PLATFORM_BEFORE + 180)
class SubmitLockInterceptor {
    /** No tenant can have this name, so the REST API cannot reach these locks. */
    private static final String KEY_SPACE = "@SubmitLock";

    private static final Set<Integer> NOTHING_DONE = Set.of(400, 401, 403, 404, 405, 406, 413, 415, 422, 429);

    private final Vertx vertx;
    private final SubmitLocks locks;
    private final Callers callers;
    private final DuplicateSubmits duplicates;
    private final CurrentVertxRequest current;

    SubmitLockInterceptor(
            Vertx vertx, SubmitLocks locks, Callers callers, DuplicateSubmits duplicates, CurrentVertxRequest current) {
        this.vertx = vertx;
        this.locks = locks;
        this.callers = callers;
        this.duplicates = duplicates;
        this.current = current;
    }

    @AroundInvoke
    @Nullable
    Object lock(InvocationContext call) throws Exception {
        RoutingContext request = Arc.container().requestContext().isActive() ? current.getCurrent() : null;
        String caller = request == null ? null : Callers.identified(request);
        if (request == null || caller == null) {
            return call.proceed();
        }
        String key = Bits.digest(caller, request.request().method().name(), request.normalizedPath())
                .toString();
        SubmitLock binding = call.getInterceptorBinding(SubmitLock.class);
        return Invocation.guarded(call, () -> admit(key, binding));
    }

    private Future<Function<Future<Object>, Future<Object>>> admit(String key, SubmitLock binding) {
        long expire = binding.timeUnit().toMillis(binding.expire());
        return locks.acquire("default", key, expire, () -> duplicates.refusal(binding.message()))
                .map(held -> work ->
                        work.transform(ended -> (NOTHING_DONE.contains(status(ended)) ? held.release() : held.end())
                                .transform(settled -> work)));
    }

    private static int status(AsyncResult<Object> ended) {
        if (ended.cause() instanceof RefusedException refused) {
            return refused.refusal().status();
        }
        if (ended.cause() instanceof WebApplicationException thrown) {
            return thrown.getResponse().getStatus();
        }
        return ended.result() instanceof Response response ? response.getStatus() : 0;
    }
}
