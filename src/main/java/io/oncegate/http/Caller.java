package io.oncegate.http;

import org.jspecify.annotations.Nullable;

/** Who sent a request. Its texts may be credentials: they are digested, and never stored or logged. */
public final class Caller {
    /** Whoever calls outside an HTTP request. */
    public static final Caller NOBODY = new Caller(null, false, null, null);

    private final @Nullable String known;
    private final boolean proven;
    private final @Nullable String firstCredential;
    private final @Nullable String credentials;

    Caller(@Nullable String known, boolean proven, @Nullable String firstCredential, @Nullable String credentials) {
        this.known = known;
        this.proven = proven;
        this.firstCredential = firstCredential;
        this.credentials = credentials;
    }

    /** The known caller, else the first credential present; null if there is no caller. */
    public @Nullable String knownOrFirstCredential() {
        return known != null ? known : firstCredential;
    }

    /** The known caller, else all credentials; null if there is no caller. */
    public @Nullable String knownOrAllCredentials() {
        return known != null ? known : credentials;
    }

    /** Whose key space a key is in. Callers that are not known share one. */
    String keySpace() {
        return known == null ? "" : known;
    }

    /** What a repeat has to show again to be given the answer. */
    String proof() {
        return proven ? keySpace() : credentials == null ? "" : credentials;
    }
}
