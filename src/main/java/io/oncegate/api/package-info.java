/** The REST API. */
@NullMarked
package io.oncegate.api;

import org.jspecify.annotations.NullMarked;
