/** Keys that are made of arguments. */
@NullMarked
package io.oncegate.intercept.key;

import org.jspecify.annotations.NullMarked;
