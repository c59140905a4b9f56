/** {@code @SafeRetry}. Only the REST client loads these classes, so an app without it needs none of their imports. */
@NullMarked
package io.oncegate.intercept.retry;

import org.jspecify.annotations.NullMarked;
