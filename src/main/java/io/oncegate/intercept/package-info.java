/** The interceptors behind the annotations. */
@NullMarked
package io.oncegate.intercept;

import org.jspecify.annotations.NullMarked;
