/** Submit locks. */
@NullMarked
package io.oncegate.rules.lock;

import org.jspecify.annotations.NullMarked;
