/** Claims: work that starts at most once for a key. */
@NullMarked
package io.oncegate.rules.claim;

import org.jspecify.annotations.NullMarked;
