/** Versioned records that may be due at some time. A store knows nothing of what they mean. */
@NullMarked
package io.oncegate.store;

import org.jspecify.annotations.NullMarked;
