package io.oncegate.http;

/** What an answer says of the work behind it. */
public enum Ending {
    /** Nothing was done, so the key is free again. */
    RELEASE,
    /** The work may or may not have been done. */
    UNKNOWN,
    /** This is the outcome, good or bad, and repeats get it. */
    STORE
}
