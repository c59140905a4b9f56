/** Settings, wiring and health. */
@NullMarked
package io.oncegate.boot;

import org.jspecify.annotations.NullMarked;
