package io.oncegate.rules.lock;

import io.oncegate.rules.Bits;

/** A held lock. The store forgets it when it expires. */
public record Lock(Bits holder, long expiresAt) {}
