/** The settings and wiring that the service and the library share. */
@NullMarked
package io.oncegate.boot;

import org.jspecify.annotations.NullMarked;
