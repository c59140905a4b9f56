package io.oncegate.api;

import io.oncegate.Refusal;
import io.oncegate.RefusedException;
import io.oncegate.http.Answer;
import io.oncegate.http.DuplicateSubmits;
import io.oncegate.json.JsonWriter;
import io.oncegate.rules.Token;
import io.oncegate.rules.Verdict;
import io.oncegate.rules.lock.LockService;
import io.vertx.core.Future;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Response;
import java.util.concurrent.CompletionStage;

@Path("/v1/locks")
public class LockResource {
    private final LockService locks;
    private final DuplicateSubmits duplicates;

    LockResource(LockService locks, DuplicateSubmits duplicates) {
        this.locks = locks;
        this.duplicates = duplicates;
    }

    /** {@code POST /v1/locks/{key}}, a hot call. */
    Future<Answer> acquire(ApiRequest request) {
        Fields fields = request.fields("expire", "token");
        long expire = fields.duration("expire", LockService.DEFAULT_EXPIRE);
        Token token = Token.forAttempt(fields.text("token"));
        return locks.acquire(request.tenant(), request.key(), token, expire).map(decision -> {
            if (decision.verdict() != Verdict.GRANTED) {
                throw duplicates.refusal();
            }
            JsonWriter json = new JsonWriter().startObject().field("key", request.key());
            json.field("token", token.text())
                    .instant("expiresAt", decision.present().expiresAt());
            return Answer.json(201, json.endObject().finish());
        });
    }

    @POST
    @Path("/{key}/release")
    public CompletionStage<Response> release(RoutingContext routing) {
        return ApiRequest.serve(routing, request -> {
            Token token =
                    Token.of(Fields.required("token", request.fields("token").text("token")));
            return locks.release(request.tenant(), request.key(), token).map(decision -> {
                if (decision.verdict() != Verdict.OK) {
                    throw new RefusedException(Refusal.NOT_HOLDER, "Another token holds this lock; let it expire.");
                }
                return Answer.empty(204);
            });
        });
    }
}
