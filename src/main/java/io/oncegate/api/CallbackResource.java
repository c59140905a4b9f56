package io.oncegate.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import io.oncegate.Refusal;
import io.oncegate.RefusedException;
import io.oncegate.http.Answer;
import io.oncegate.http.OperationRefusals;
import io.oncegate.json.Json;
import io.oncegate.json.JsonValue;
import io.oncegate.rules.Limits;
import io.oncegate.rules.operation.Operation;
import io.oncegate.rules.operation.OperationService;
import io.oncegate.rules.operation.Outcome;
import io.oncegate.rules.operation.Report;
import io.vertx.core.Future;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Response;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** The door for the remote side, which cannot be told how to spell its answer: any text is kept. */
@Path("/v1/callbacks/{token}")
public class CallbackResource {
    private final OperationService operations;

    CallbackResource(OperationService operations) {
        this.operations = operations;
    }

    @POST
    public CompletionStage<Response> complete(RoutingContext routing) {
        return ApiRequest.serve(routing, request -> report(request, Outcome.Kind.COMPLETED, "result"));
    }

    @POST
    @Path("/fail")
    public CompletionStage<Response> fail(RoutingContext routing) {
        return ApiRequest.serve(routing, request -> report(request, Outcome.Kind.FAILED, "error"));
    }

    private Future<Answer> report(ApiRequest request, Outcome.Kind kind, String field) {
        return operations
                .callback(request.key(), Report.of(kind, value(request, field)))
                .map(decision -> {
                    switch (decision.verdict()) {
                        case OK, ALREADY_SETTLED -> {
                            Operation operation = (Operation) decision.present();
                            return OperationResource.idAndState(
                                    200, operation.request().id(), operation.state());
                        }
                        case NOT_FOUND ->
                            throw new RefusedException(
                                    Refusal.NOT_FOUND,
                                    "No operation has this callback token, or its retention is over.");
                        default -> throw OperationRefusals.of(decision, request.operationJson());
                    }
                });
    }

    private static @Nullable JsonValue value(ApiRequest request, String field) {
        byte[] body = request.body();
        int start = Json.start(body);
        if (body.length == start) {
            return null;
        }
        BodyType type = BodyType.of(request.http().headers());
        String text;
        try {
            text = type.charset()
                    .newDecoder()
                    .decode(ByteBuffer.wrap(body, start, body.length - start))
                    .toString();
        } catch (CharacterCodingException undecodable) {
            throw Limits.invalid(field, "is not " + type.charset() + " text: name its charset in Content-Type");
        }
        JsonSlice json = asJson(text.getBytes(UTF_8), field);
        // Under another media type "007" or "true" is text, but an object is JSON that was sent carelessly.
        return json != null && (type.json() || json.kind().isStructStart())
                ? json.value(field)
                : Limits.value(field, JsonValue.ofText(text));
    }

    private static @Nullable JsonSlice asJson(byte[] utf8, String field) {
        try (JsonParser parser = Json.parser(utf8, 0, utf8.length)) {
            if (parser.nextToken() == null) {
                return null;
            }
            JsonSlice value = JsonSlice.read(parser, utf8, 0, field);
            return parser.nextToken() == null ? value : null;
        } catch (IOException otherText) {
            return null;
        }
    }
}
