package io.oncegate.gateway;

/**
 * One URL of an upstream.
 *
 * @param host a name, or an address with no brackets
 * @param authority what the upstream gets as {@code Host}
 */
public record Origin(boolean tls, String host, int port, String authority) {}
