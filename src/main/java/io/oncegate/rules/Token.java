package io.oncegate.rules;

import org.jspecify.annotations.Nullable;

/**
 * Proves who holds a lock or claim. Only its digest is stored.
 *
 * @param generated made by Oncegate, so nobody else knows it until it is revealed
 */
public record Token(String text, Bits digest, boolean generated) {
    public static Token generate() {
        String text = Bits.random().toString();
        return new Token(text, Bits.digest(text), true);
    }

    public static Token of(String text) {
        return new Token(text, Bits.digest(text), false);
    }

    /** The caller's own token for a new attempt, or else a generated one. */
    public static Token forAttempt(@Nullable String own) {
        return own == null ? generate() : of(Limits.ownToken("token", own));
    }

    @Override
    public String toString() {
        return "Token";
    }
}
