/** What this process has counted and timed. Any layer may report here; the service shows it as metrics. */
@NullMarked
package io.oncegate.telemetry;

import org.jspecify.annotations.NullMarked;
