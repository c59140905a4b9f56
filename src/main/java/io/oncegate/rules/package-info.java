/** Applies pure rules to stored records by compare-and-set. The rules know no HTTP. */
@NullMarked
package io.oncegate.rules;

import org.jspecify.annotations.NullMarked;
