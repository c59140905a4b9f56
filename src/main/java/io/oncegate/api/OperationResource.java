package io.oncegate.api;

import io.oncegate.http.Answer;
import io.oncegate.http.IdempotencyKey;
import io.oncegate.http.OperationJson;
import io.oncegate.http.OperationRefusals;
import io.oncegate.http.WireText;
import io.oncegate.json.JsonWriter;
import io.oncegate.rules.Decision;
import io.oncegate.rules.Verdict;
import io.oncegate.rules.operation.OperationRecord;
import io.oncegate.rules.operation.OperationRequest;
import io.oncegate.rules.operation.OperationService;
import io.oncegate.rules.operation.Outcome;
import io.oncegate.rules.operation.Report;
import io.vertx.core.Future;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Response;
import java.util.concurrent.CompletionStage;

@Path("/v1/operations")
public class OperationResource {
    private final OperationService operations;

    OperationResource(OperationService operations) {
        this.operations = operations;
    }

    /** {@code POST /v1/operations}, a hot call. */
    Future<Answer> create(ApiRequest request) {
        operations.requireRoom();
        String key = IdempotencyKey.of(request.http().headers());
        OperationRequest asked = OperationInput.request(
                request.tenant(),
                request.fields(OperationInput.fieldNames()),
                () -> key == null ? OperationService.newId() : key);
        OperationJson json = request.operationJson();
        return operations.create(asked).map(decision -> {
            Answer answer = answer(json, decision);
            return answer.status() == 201
                    ? answer.with("Location", json.baseUrl() + "/v1/operations/" + WireText.encodeSegment(asked.id()))
                    : answer;
        });
    }

    @GET
    @Path("/{id}")
    public CompletionStage<Response> get(RoutingContext routing) {
        return ApiRequest.serve(
                routing,
                request -> operations
                        .get(
                                request.tenant(),
                                request.key(),
                                request.waitFor(request.query("wait").waitTime()))
                        .map(decision -> answer(request, decision)));
    }

    @GET
    public CompletionStage<Response> listPending(RoutingContext routing) {
        return ApiRequest.serve(routing, request -> {
            Query query = request.query("state", "limit", "cursor");
            query.requireState("pending");
            return operations
                    .listPending(request.tenant(), query.cursor(), query.limit())
                    .map(listing -> Query.page("operations", listing, request.operationJson()::write));
        });
    }

    /** {@code POST /v1/operations/{id}/complete}, a hot call. */
    Future<Answer> complete(ApiRequest request) {
        return report(request, Outcome.Kind.COMPLETED, "result");
    }

    @POST
    @Path("/{id}/fail")
    public CompletionStage<Response> fail(RoutingContext routing) {
        return ApiRequest.serve(routing, request -> report(request, Outcome.Kind.FAILED, "error"));
    }

    @POST
    @Path("/{id}/cancel")
    public CompletionStage<Response> cancel(RoutingContext routing) {
        return ApiRequest.serve(routing, request -> {
            request.fields();
            return operations
                    .report(request.tenant(), request.key(), Report.of(Outcome.Kind.CANCELLED, null), null)
                    .map(decision -> answer(request, decision));
        });
    }

    @POST
    @Path("/{id}/extend")
    public CompletionStage<Response> extend(RoutingContext routing) {
        return ApiRequest.serve(
                routing,
                request -> operations
                        .extend(
                                request.tenant(),
                                request.key(),
                                OperationInput.deadline(request.fields("timeout", "deadline")))
                        .map(decision -> answer(request, decision)));
    }

    static Answer idAndState(int status, String id, String state) {
        return Answer.json(
                status,
                new JsonWriter()
                        .startObject()
                        .field("id", id)
                        .field("state", state)
                        .endObject()
                        .finish());
    }

    private Future<Answer> report(ApiRequest request, Outcome.Kind kind, String valueField) {
        Fields fields = request.fields(valueField, "hold");
        return operations
                .report(
                        request.tenant(),
                        request.key(),
                        Report.of(kind, fields.json(valueField)),
                        fields.duration("hold"))
                .map(decision -> answer(request, decision));
    }

    private static Answer answer(ApiRequest request, Decision<OperationRecord> decision) {
        return decision.verdict() == Verdict.HELD
                ? idAndState(202, request.key(), "held")
                : answer(request.operationJson(), decision);
    }

    private static Answer answer(OperationJson json, Decision<OperationRecord> decision) {
        return switch (decision.verdict()) {
            case GRANTED -> Answer.json(201, json.of(decision));
            case OK -> Answer.json(200, json.of(decision));
            default -> throw OperationRefusals.of(decision, json);
        };
    }
}
