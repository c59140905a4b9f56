/** The reverse proxy that gives any HTTP service idempotency keys, submit locks and safe retries. */
@NullMarked
package io.oncegate.gateway;

import org.jspecify.annotations.NullMarked;
