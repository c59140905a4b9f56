/** JSON that keeps every digit and character that its sender wrote. */
@NullMarked
package io.oncegate.json;

import org.jspecify.annotations.NullMarked;
