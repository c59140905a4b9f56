package io.oncegate.api;

import io.oncegate.RefusedException;
import io.oncegate.http.Answer;
import io.oncegate.http.Callers;
import io.oncegate.http.Problems;
import io.vertx.core.Future;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Every API request passes here first: it is authenticated, its body is read, and it goes on to its resource. */
@Singleton
class ApiFront {
    private static final String ROOT = "/v1/";
    private static final int MAX_BODY = 1 << 20;
    private static final int MAX_BATCH_BODY = 16 << 20;

    private final ApiKeys keys;
    private final PublicUrl publicUrl;
    private final LockResource locks;
    private final ClaimResource claims;
    private final OperationResource operations;
    private final Bodies bodies = new Bodies();

    /** Anyone can send these, so they cannot use up the room of those who have a key. */
    private final Bodies callbackBodies = new Bodies();

    ApiFront(
            ApiKeys keys, PublicUrl publicUrl, LockResource locks, ClaimResource claims, OperationResource operations) {
        this.keys = keys;
        this.publicUrl = publicUrl;
        this.locks = locks;
        this.claims = claims;
        this.operations = operations;
    }

    /** The route has no path, since matching one would normalize it first, and a key may be any text. */
    void install(@Observes Router router) {
        router.route().order(Integer.MIN_VALUE + 2).handler(this::admit);
    }

    private void admit(RoutingContext routing) {
        HttpServerRequest request = routing.request();
        String path = request.path();
        if (path == null || !path.startsWith(ROOT)) {
            routing.next();
            return;
        }
        try {
            List<String> segments = List.of(path.substring(ROOT.length()).split("/", 0));
            String collection = segments.isEmpty() ? "" : segments.get(0);
            // A callback's token is its authorization, and names its tenant.
            boolean callback = collection.equals("callbacks");
            String tenant = callback ? "" : keys.authenticate(request);
            List<String> decoded = ApiRequest.decode(segments);
            (callback ? callbackBodies : bodies)
                    .read(routing, collection.equals("batch") ? MAX_BATCH_BODY : MAX_BODY)
                    .onSuccess(body -> dispatch(new ApiRequest(routing, tenant, decoded, body, publicUrl)))
                    .onFailure(failure -> refuse(request, failure));
        } catch (RefusedException refused) {
            refuse(request, refused);
        }
    }

    private void dispatch(ApiRequest request) {
        RoutingContext routing = request.routing();
        Function<ApiRequest, Future<Answer>> direct = hotCall(request);
        if (direct == null) {
            Callers.identify(routing, request.tenant());
            request.attach();
            routing.next();
        } else {
            request.answerWith(direct).onSuccess(answer -> answer.send(routing.response()));
        }
    }

    /** The calls that stand in the path of every payment skip JAX-RS, which would cost a third of their speed. */
    private @Nullable Function<ApiRequest, Future<Answer>> hotCall(ApiRequest request) {
        List<String> path = request.segments();
        boolean post = request.routing().request().method().equals(HttpMethod.POST);
        return switch (path.get(0)) {
            // JAX-RS has no method on a lock's own path, and would answer 404.
            case "locks" -> path.size() != 2 ? null : post ? locks::acquire : ApiFront::refuseMethod;
            case "operations" -> post && path.size() == 1 ? operations::create : null;
            case "claims" -> post && path.size() == 2 ? claims::begin : null;
            default -> null;
        };
    }

    private static Future<Answer> refuseMethod(ApiRequest request) {
        throw RoutingProblems.wrongMethod(request.routing().request().method());
    }

    private static void refuse(HttpServerRequest request, Throwable failure) {
        Problems.answer(failure).send(request.response());
        Bodies.discardRest(request);
    }
}
