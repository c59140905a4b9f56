package io.oncegate.intercept.retry;

import io.oncegate.http.retry.RetryBudget;
import io.oncegate.http.retry.RetryPolicy;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jboss.resteasy.reactive.client.impl.RestClientRequestContext;
import org.jboss.resteasy.reactive.client.spi.ResteasyReactiveClientRequestContext;
import org.jboss.resteasy.reactive.client.spi.ResteasyReactiveClientRequestFilter;

/** Makes each call of an annotated method a {@link RetriedCall}, and keeps what one client's calls share. */
final class SafeRetryFilter implements ResteasyReactiveClientRequestFilter {
    private static final long LEFT_OUT_MS = 1_000;

    private final Function<Method, Optional<RetryPolicy>> policyFor;
    private final Map<Method, Optional<RetryPolicy>> policies = new ConcurrentHashMap<>();
    private final RetryBudget budget = new RetryBudget(RetryPolicy.now());
    private final Map<String, Long> leftOutUntil = new ConcurrentHashMap<>();

    SafeRetryFilter(Function<Method, Optional<RetryPolicy>> policyFor) {
        this.policyFor = policyFor;
    }

    @Override
    public void filter(ResteasyReactiveClientRequestContext request) {
        RestClientRequestContext call = request.unwrap(RestClientRequestContext.class);
        Method method = call.getInvokedMethod();
        RetryPolicy policy = method == null
                ? null
                : policies.computeIfAbsent(method, policyFor).orElse(null);
        if (policy != null) {
            new RetriedCall(this, policy, call, request.getContext()).install();
        }
    }

    RetryBudget budget() {
        return budget;
    }

    boolean isLeftOut(String instance) {
        return leftOutUntil.getOrDefault(instance, Long.MIN_VALUE) > RetryPolicy.now();
    }

    void leaveOut(String instance) {
        long now = RetryPolicy.now();
        leftOutUntil.values().removeIf(until -> until <= now);
        leftOutUntil.put(instance, now + LEFT_OUT_MS);
    }
}
