/** What a user of the library types: annotations and exceptions. */
@NullMarked
package io.oncegate;

import org.jspecify.annotations.NullMarked;
