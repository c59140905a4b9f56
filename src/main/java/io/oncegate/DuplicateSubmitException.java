package io.oncegate;

import java.util.Map;

/** The same submit came again while its lock was held. */
public final class DuplicateSubmitException extends RefusedException {
    private static final long serialVersionUID = 1;

    private final int code;

    public DuplicateSubmitException(String message, int code) {
        super(Refusal.DUPLICATE_SUBMIT, message, Map.of("code", code));
        this.code = code;
    }

    /** The setting {@code oncegate.submit-lock.code}, by default -980. */
    public int code() {
        return code;
    }
}
