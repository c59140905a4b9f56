/** What the tests stand on: real servers and product processes on loopback, their faults, and a client. */
package io.oncegate.testing;
