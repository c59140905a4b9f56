package io.oncegate.http;

import io.vertx.ext.web.RoutingContext;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Tells who sent a request. What it returns may be a credential, to be digested and never stored or logged. */
public record Callers(List<String> credentialHeaders) {
    private static final String KNOWN = Callers.class.getName();

    /** Records whom the request was authenticated as. */
    public static void identify(RoutingContext request, String caller) {
        request.put(KNOWN, caller);
    }

    /** The known caller, else the first credential present. */
    public @Nullable String of(RoutingContext request) {
        String known = request.get(KNOWN);
        if (known != null) {
            return "known:" + known;
        }
        for (String header : credentialHeaders) {
            String credential = request.request().getHeader(header);
            if (credential != null && !credential.isEmpty()) {
                return "header:" + header + ":" + credential;
            }
        }
        return null;
    }
}
