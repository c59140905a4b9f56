package io.oncegate.http;

import io.oncegate.json.JsonValue;
import io.oncegate.json.JsonWriter;
import io.oncegate.rules.Decision;
import io.oncegate.rules.operation.Event;
import io.oncegate.rules.operation.Operation;
import io.oncegate.rules.operation.OperationRecord;
import io.oncegate.rules.operation.OperationRequest;
import io.oncegate.rules.operation.Outcome;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Operations and events as users see them.
 *
 * @param baseUrl where callbacks reach Oncegate, if that is known
 */
public record OperationJson(@Nullable String baseUrl) {
    public JsonValue of(Decision<OperationRecord> decision) {
        JsonWriter json = new JsonWriter();
        write(json, decision);
        return json.finish();
    }

    public void write(JsonWriter json, Decision<OperationRecord> decision) {
        write(json, decision.key(), (Operation) decision.present());
    }

    public void write(JsonWriter json, Event event) {
        json.startObject().field("id", event.id()).field("type", event.type().label());
        json.instant("timestamp", event.timestamp()).field("attempt", event.attempt());
        json.field("lastError", event.lastError());
        write(json.name("operation"), event.storeKey(), event.operation());
        json.endObject();
    }

    private void write(JsonWriter json, String storeKey, Operation operation) {
        OperationRequest request = operation.request();
        Outcome outcome = operation.outcome();
        json.startObject()
                .field("id", request.id())
                .field("state", operation.state())
                .field("queue", request.queue());
        json.instant("createdAt", operation.identity().createdAt()).instant("deadline", operation.deadline());
        if (baseUrl != null) {
            json.field("callbackUrl", baseUrl + "/v1/callbacks/" + operation.callbackToken(storeKey));
        }
        json.field("data", request.data());
        if (outcome != null) {
            json.field("result", outcome.kind() == Outcome.Kind.COMPLETED ? outcome.value() : null);
            json.field("error", outcome.kind() == Outcome.Kind.FAILED ? outcome.value() : null);
            json.instant("settledAt", outcome.settledAt());
        }
        json.array("lateResults", outcome == null ? List.of() : outcome.lateResults(), OperationJson::writeLate);
        json.endObject();
    }

    private static void writeLate(JsonWriter json, Outcome.LateResult late) {
        json.startObject()
                .field("result", late.result())
                .instant("receivedAt", late.receivedAt())
                .endObject();
    }
}
