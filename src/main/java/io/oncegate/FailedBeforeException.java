package io.oncegate;

import org.jspecify.annotations.Nullable;

/**
 * The first call with this key threw, so the method is not run again. To let an exception free the key, list it in
 * {@link Idempotent#releaseOn}.
 */
public final class FailedBeforeException extends RefusedException {
    private static final long serialVersionUID = 1;

    private final String originalClass;
    private final @Nullable String originalMessage;

    public FailedBeforeException(String originalClass, @Nullable String originalMessage) {
        super(Refusal.ALREADY_DONE, "The first call with this key failed, and is not made again.");
        this.originalClass = originalClass;
        this.originalMessage = originalMessage;
    }

    /** The name of the class of what the first call threw. */
    public String originalClass() {
        return originalClass;
    }

    public @Nullable String originalMessage() {
        return originalMessage;
    }

    /** Tells a log of the first failure. The message does not, since it may be shown to a client. */
    @Override
    @SuppressWarnings("OverrideThrowableToString")
    public String toString() {
        return super.toString() + " It threw " + originalClass + ": " + originalMessage;
    }
}
