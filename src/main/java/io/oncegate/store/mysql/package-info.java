/** The store on MySQL or MariaDB. */
@NullMarked
package io.oncegate.store.mysql;

import org.jspecify.annotations.NullMarked;
