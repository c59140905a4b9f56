/** All that depends on how Quarkus REST reads a request and writes an answer. */
@NullMarked
package io.oncegate.intercept.rest;

import org.jspecify.annotations.NullMarked;
