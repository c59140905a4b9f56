package io.oncegate.rules;

/** What a rule makes of a request. */
public enum Verdict {
    /** The caller holds the lock or claim, or has made the operation. */
    GRANTED,
    /** Done as asked, now or before. */
    OK,
    /** Kept for an operation that does not exist yet. */
    HELD,
    LOCKED,
    IN_PROGRESS,
    OUTCOME_UNKNOWN,
    KEY_REUSED,
    NOT_HOLDER,
    WRONG_STATE,
    ALREADY_SETTLED,
    TOO_MANY_LATE_RESULTS,
    NOT_FOUND
}
