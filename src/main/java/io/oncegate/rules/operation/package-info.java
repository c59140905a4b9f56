/** Operations, their deadlines and their events. */
@NullMarked
package io.oncegate.rules.operation;

import org.jspecify.annotations.NullMarked;
