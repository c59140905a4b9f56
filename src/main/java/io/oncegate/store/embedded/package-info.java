/** The store in a local SQLite file. */
@NullMarked
package io.oncegate.store.embedded;

import org.jspecify.annotations.NullMarked;
