package io.oncegate.api;

import io.oncegate.Refusal;
import io.oncegate.RefusedException;
import io.oncegate.http.Problems;
import io.vertx.core.http.HttpMethod;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.WebApplicationException;
import jakarta.ws.rs.core.Response;
import org.jboss.resteasy.reactive.server.ServerExceptionMapper;

/** Gives the refusals of JAX-RS itself the form of every other problem. */
class RoutingProblems {
    @ServerExceptionMapper
    Response map(WebApplicationException refused, RoutingContext routing) {
        return Problems.answer(refusal(
                        refused.getResponse().getStatus(), routing.request().method()))
                .toResponse();
    }

    static RefusedException wrongMethod(HttpMethod method) {
        return new RefusedException(Refusal.METHOD_NOT_ALLOWED, "This path takes no " + method + ".");
    }

    private static RefusedException refusal(int status, HttpMethod method) {
        return switch (status) {
            case 404 -> ApiRequest.noSuchCall();
            case 405 -> wrongMethod(method);
            case 415 -> new RefusedException(Refusal.UNSUPPORTED_MEDIA_TYPE, "Content-Type must be application/json.");
            default -> new RefusedException(Refusal.INVALID_REQUEST, "The header Accept or Content-Type is malformed.");
        };
    }
}
