/** The store on Redis. */
@NullMarked
package io.oncegate.store.redis;

import org.jspecify.annotations.NullMarked;
