package io.oncegate.http;

import io.vertx.core.Future;
import io.vertx.core.MultiMap;
import io.vertx.ext.web.RoutingContext;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Tells who sent a request: the authenticated principal, else whom the source finds, else only its credentials. */
public record Callers(
        List<String> credentialHeaders, @Nullable CallerSource source) {
    public static final List<String> DEFAULT_HEADERS =
            List.of("token", "Authorization", "X-Auth-Token", "Cookie", "X-Api-Key", "Api-Key");

    private static final String IDENTIFIED = Callers.class.getName();

    /** Records whom the service itself has authenticated a request as. */
    public static void identify(RoutingContext request, String principal) {
        request.put(IDENTIFIED, principal);
    }

    public static @Nullable String identified(RoutingContext request) {
        return request.get(IDENTIFIED);
    }

    /** Already complete, unless signing keys have to be fetched; if they cannot be, it fails with a 503. */
    public Future<Caller> of(MultiMap headers, @Nullable String principal) {
        if (principal != null) {
            return Future.succeededFuture(new Caller("principal:" + principal, true, null, null));
        }
        return source == null
                ? Future.succeededFuture(caller(headers, null))
                : source.find(headers).map(found -> caller(headers, found));
    }

    private Caller caller(MultiMap headers, CallerSource.@Nullable Found found) {
        String first = null;
        String all = null;
        for (String header : credentialHeaders) {
            String value = headers.contains(header) ? String.join("\n", headers.getAll(header)) : "";
            if (!value.isEmpty()) {
                // No header holds a line break, so no two sets of credentials read alike.
                String credential = "\r" + header + ":" + value;
                first = first == null ? credential : first;
                all = all == null ? credential : all + credential;
            }
        }
        return new Caller(found == null ? null : found.name(), found != null && found.proven(), first, all);
    }
}
