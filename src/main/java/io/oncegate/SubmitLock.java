package io.oncegate;

import jakarta.enterprise.util.Nonbinding;
import jakarta.interceptor.InterceptorBinding;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.util.concurrent.TimeUnit;

/**
 * Lets one call through for each caller, HTTP method and path, and refuses the others with a
 * {@link DuplicateSubmitException}. The lock is held for {@link #expire}, and for as long as the method runs. An answer
 * which says that nothing was done, such as a 400, releases it. A request with no caller passes.
 */
@InterceptorBinding
@Documented
@Inherited
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.TYPE})
public @interface SubmitLock {
    /** How long the lock is held at least, in {@link #timeUnit}. */
    @Nonbinding
    long expire() default 2;

    @Nonbinding
    TimeUnit timeUnit() default TimeUnit.SECONDS;

    /** The refusal's text; by default the setting {@code oncegate.submit-lock.message}. */
    @Nonbinding
    String message() default "";
}
