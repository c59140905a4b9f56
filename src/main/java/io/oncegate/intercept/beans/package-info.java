/** The beans behind Locks, Claims and Operations. */
@NullMarked
package io.oncegate.intercept.beans;

import org.jspecify.annotations.NullMarked;
