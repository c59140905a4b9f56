package io.oncegate;

import java.util.Map;

/**
 * Oncegate refused a call. It is answered as an RFC 9457 problem, unless the app has an exception mapper of its own for
 * it.
 */
public class RefusedException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final Refusal refusal;
    private final String detail;
    private final transient Map<String, Object> members;

    public RefusedException(Refusal refusal, String detail) {
        this(refusal, detail, Map.of());
    }

    public RefusedException(Refusal refusal, String detail, Map<String, Object> members) {
        // A refusal is an answer, not a fault: a stack trace would only cost time.
        super(detail, null, false, false);
        this.refusal = refusal;
        this.detail = detail;
        this.members = members;
    }

    /** Why, and with which HTTP status. */
    public Refusal refusal() {
        return refusal;
    }

    /** The problem's {@code detail}: what went wrong, and what to do. */
    @Override
    public String getMessage() {
        return detail;
    }

    /** The problem's further members, such as {@code code} or {@code claim}. */
    public Map<String, Object> members() {
        return members;
    }
}
