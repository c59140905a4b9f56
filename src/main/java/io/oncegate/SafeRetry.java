package io.oncegate;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.util.concurrent.TimeUnit;

/**
 * Retries the calls of a Quarkus REST client, but never so that work is repeated. It stands on the client's interface
 * or on one of its methods, whatever that returns.
 *
 * <ul>
 *   <li>A request that was never sent is always retried; under Stork, at another instance and at once.
 *   <li>GET, HEAD, OPTIONS, and PUT or DELETE with no key, are also retried after a broken connection, a read timeout,
 *       502, 503 or 504.
 *   <li>Any other request that may have arrived is sent again only if the server is {@link #idempotent}.
 * </ul>
 *
 * <p>A POST or PATCH with no {@code Idempotency-Key} is given one, the same in all its attempts. When the attempts run
 * out, the caller gets the last answer or failure as it would without the annotation.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.TYPE})
public @interface SafeRetry {
    /** The server runs a request once for each {@code Idempotency-Key}. A PUT or DELETE is then given a key too. */
    boolean idempotent() default false;

    /** From 1, which never retries, to 100. */
    int attempts() default 5;

    /** For all attempts together, in {@link #timeUnit}. The client's {@code read-timeout} bounds each one. */
    long timeout() default 30;

    TimeUnit timeUnit() default TimeUnit.SECONDS;
}
