package io.oncegate.http;

import io.oncegate.DuplicateSubmitException;

/** The configured words and code with which every door refuses a double submit. */
public record DuplicateSubmits(String message, int code) {
    public DuplicateSubmitException refusal() {
        return refusal("");
    }

    public DuplicateSubmitException refusal(String ownMessage) {
        return new DuplicateSubmitException(ownMessage.isEmpty() ? message : ownMessage, code);
    }
}
