package io.oncegate.api;

import io.oncegate.http.Answer;
import io.vertx.core.Future;
import io.vertx.core.http.HttpMethod;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The calls that stand in the path of every payment. They skip JAX-RS, which would cost a third of their speed. */
@Singleton
class HotCalls {
    private final LockResource locks;
    private final ClaimResource claims;
    private final OperationResource operations;

    HotCalls(LockResource locks, ClaimResource claims, OperationResource operations) {
        this.locks = locks;
        this.claims = claims;
        this.operations = operations;
    }

    /** @param path the segments after {@code /v1/} */
    @Nullable
    Function<ApiRequest, Future<Answer>> find(HttpMethod method, List<String> path) {
        boolean post = method.equals(HttpMethod.POST);
        boolean completes = path.size() == 3 && path.get(2).equals("complete");
        return switch (path.isEmpty() ? "" : path.get(0)) {
            case "locks" -> path.size() == 2 ? only(post, locks::acquire) : null;
            case "claims" -> completes ? only(post, claims::complete) : post && path.size() == 2 ? claims::begin : null;
            case "operations" ->
                completes ? only(post, operations::complete) : post && path.size() == 1 ? operations::create : null;
            default -> null;
        };
    }

    /** JAX-RS has no method at all on such a path, and would answer another with 404. */
    private static Function<ApiRequest, Future<Answer>> only(boolean post, Function<ApiRequest, Future<Answer>> call) {
        return post
                ? call
                : request -> Future.failedFuture(
                        RoutingProblems.wrongMethod(request.http().method()));
    }
}
