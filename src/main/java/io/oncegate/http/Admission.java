package io.oncegate.http;

/** What becomes of a request that is not refused: it runs, or it gets the answer that it had before. */
public sealed interface Admission permits HeldClaim, Admission.Replay {
    /** The answer as it is to be sent, with {@code Idempotent-Replayed}. */
    record Replay(Answer answer) implements Admission {}
}
