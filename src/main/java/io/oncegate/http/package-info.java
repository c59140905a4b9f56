/** What the doors share of HTTP. */
@NullMarked
package io.oncegate.http;

import org.jspecify.annotations.NullMarked;
