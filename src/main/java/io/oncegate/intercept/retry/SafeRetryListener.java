package io.oncegate.intercept.retry;

import io.oncegate.SafeRetry;
import io.oncegate.http.retry.RetryPolicy;
import io.quarkus.rest.client.reactive.runtime.RestClientBuilderImpl;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.eclipse.microprofile.rest.client.RestClientBuilder;
import org.eclipse.microprofile.rest.client.spi.RestClientListener;
import org.jboss.resteasy.reactive.client.api.QuarkusRestClientProperties;
import org.jspecify.annotations.Nullable;

/**
 * Sets up each REST client, injected or built, for {@link SafeRetry}. Every client gets the filter, because an
 * executable cannot list an interface's methods: there the annotation shows only on the method that is being called.
 */
public final class SafeRetryListener implements RestClientListener {
    /** Quarkus passes its default as if the app had set it. */
    private static final int QUARKUS_CONNECT_TIMEOUT_MS = 15_000;

    private static final int IDLE_SECONDS = 2;

    @Override
    public void onNewClient(Class<?> client, RestClientBuilder builder) {
        // Before Stork's filter, which replaces the service's name in the URI.
        builder.register(new SafeRetryFilter(method -> policyFor(client, method)), Integer.MIN_VALUE + 1);
        ((RestClientBuilderImpl) builder).clientRequestCustomizer(RetriedCall::beforeWriting);
        // All are looked at, so that a wrong member fails now and not at the first call.
        List<RetryPolicy> policies = Arrays.stream(client.getMethods())
                .flatMap(method -> policyFor(client, method).stream())
                .toList();
        if (policies.isEmpty() && !client.isAnnotationPresent(SafeRetry.class)) {
            return;
        }
        Map<String, Object> set = builder.getConfiguration().getProperties();
        if (!(set.get(QuarkusRestClientProperties.CONNECT_TIMEOUT) instanceof Number millis)
                || millis.intValue() == QUARKUS_CONNECT_TIMEOUT_MS) {
            builder.connectTimeout(RetryPolicy.CONNECT_TIMEOUT_MS, TimeUnit.MILLISECONDS);
        }
        if (!set.containsKey(QuarkusRestClientProperties.CONNECTION_TTL)) {
            builder.property(QuarkusRestClientProperties.CONNECTION_TTL, IDLE_SECONDS);
        }
    }

    private static Optional<RetryPolicy> policyFor(Class<?> client, Method method) {
        return Optional.ofNullable(annotationFor(client, method)).map(retry -> policy(retry, method));
    }

    private static @Nullable SafeRetry annotationFor(Class<?> client, Method method) {
        SafeRetry nearest = method.getAnnotation(SafeRetry.class);
        nearest = nearest != null ? nearest : method.getDeclaringClass().getAnnotation(SafeRetry.class);
        return nearest != null ? nearest : client.getAnnotation(SafeRetry.class);
    }

    private static RetryPolicy policy(SafeRetry retry, Method method) {
        long timeout = retry.timeUnit().toMillis(retry.timeout());
        if (retry.attempts() < 1
                || retry.attempts() > RetryPolicy.MAX_ATTEMPTS
                || timeout < 1
                || timeout > TimeUnit.DAYS.toMillis(400)) {
            throw new IllegalArgumentException("@SafeRetry on %s.%s needs 1 to %d attempts and a timeout of 1ms to 400d"
                    .formatted(method.getDeclaringClass().getName(), method.getName(), RetryPolicy.MAX_ATTEMPTS));
        }
        return new RetryPolicy(retry.attempts(), timeout, retry.idempotent());
    }
}
