/** What may be sent again, when and where: one policy for the gateway and for {@code @SafeRetry}. */
@NullMarked
package io.oncegate.http.retry;

import org.jspecify.annotations.NullMarked;
