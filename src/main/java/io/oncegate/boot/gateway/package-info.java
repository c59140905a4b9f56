/** The gateway's settings and wiring. */
@NullMarked
package io.oncegate.boot.gateway;

import org.jspecify.annotations.NullMarked;
