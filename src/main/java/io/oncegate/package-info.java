/**
 * Makes the methods of a Quarkus app run once, and reports what never answered. It needs Redis, named by
 * {@code quarkus.redis.hosts}.
 *
 * <ul>
 *   <li>{@link io.oncegate.SubmitLock} stops a double click.
 *   <li>{@link io.oncegate.Idempotent} runs a method once for a key, and gives repeats the first answer.
 *   <li>{@link io.oncegate.Operations} waits for an answer until a deadline; an {@link io.oncegate.OperationEvent} tells
 *       when none came.
 *   <li>{@link io.oncegate.Locks} and {@link io.oncegate.Claims} are the same guards for code that no annotation fits.
 * </ul>
 *
 * <p>Whatever is refused is refused with a {@link io.oncegate.RefusedException}. While the store is down, nothing that
 * is guarded runs.
 */
@NullMarked
package io.oncegate;

import org.jspecify.annotations.NullMarked;
