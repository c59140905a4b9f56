/** The sweep, and the delivery of events. */
@NullMarked
package io.oncegate.delivery;

import org.jspecify.annotations.NullMarked;
