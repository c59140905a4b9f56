package io.oncegate.api;

import io.oncegate.RefusedException;
import io.oncegate.http.Answer;
import io.oncegate.http.OperationJson;
import io.oncegate.http.OperationRefusals;
import io.oncegate.http.Problems;
import io.oncegate.json.JsonWriter;
import io.oncegate.rules.Decision;
import io.oncegate.rules.Futures;
import io.oncegate.rules.Limits;
import io.oncegate.rules.operation.OperationRecord;
import io.oncegate.rules.operation.OperationRequest;
import io.oncegate.rules.operation.OperationService;
import io.vertx.core.Future;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Response;
import java.util.List;
import java.util.concurrent.CompletionStage;

/** Each item stands or falls alone. If the store fails the whole call is 503, and its ids make a repeat safe. */
@Path("/v1/batch/operations")
public class BatchResource {
    private static final String LIST = "operations";

    private final OperationService operations;

    private interface Result {
        void writeTo(JsonWriter json);
    }

    BatchResource(OperationService operations) {
        this.operations = operations;
    }

    @POST
    public CompletionStage<Response> create(RoutingContext routing) {
        return ApiRequest.serve(routing, request -> {
            OperationJson json = request.operationJson();
            List<Future<Result>> results = request.items(LIST, OperationInput.fieldNames()).stream()
                    .map(item -> create(request.tenant(), item, json))
                    .toList();
            return Futures.all(results).map(BatchResource::answer);
        });
    }

    private Future<Result> create(String tenant, Fields item, OperationJson json) {
        try {
            OperationRequest asked = OperationInput.request(tenant, item.checked(), () -> {
                throw Limits.invalid("id", "is required in a batch");
            });
            return operations.create(asked).map(decision -> result(decision, json));
        } catch (RefusedException refused) {
            return Future.succeededFuture(problem(refused));
        }
    }

    private static Result result(Decision<OperationRecord> decision, OperationJson json) {
        return switch (decision.verdict()) {
            case GRANTED -> out -> json.write(out.field("status", 201).name("operation"), decision);
            case OK -> out -> json.write(out.field("status", 200).name("operation"), decision);
            default -> problem(OperationRefusals.of(decision, json));
        };
    }

    private static Result problem(RefusedException refused) {
        return out -> out.field("status", refused.refusal().status()).field("problem", Problems.json(refused));
    }

    private static Answer answer(List<Result> results) {
        JsonWriter json = new JsonWriter().startObject().array("results", results, (out, result) -> {
            result.writeTo(out.startObject());
            out.endObject();
        });
        return Answer.json(200, json.endObject().finish());
    }
}
