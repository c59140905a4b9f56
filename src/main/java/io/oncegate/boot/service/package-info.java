/** The wiring that only the service has. The library jar leaves this package out. */
@NullMarked
package io.oncegate.boot.service;

import org.jspecify.annotations.NullMarked;
