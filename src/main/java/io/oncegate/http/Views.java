package io.oncegate.http;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonSerializable;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.jsontype.TypeSerializer;
import io.oncegate.Claim;
import io.oncegate.Operation;
import io.oncegate.OperationEvent;
import io.oncegate.Payload;
import io.oncegate.json.JsonValue;
import io.oncegate.rules.Decision;
import io.oncegate.rules.Limits;
import io.oncegate.rules.operation.Event;
import io.oncegate.rules.operation.OperationRecord;
import io.oncegate.rules.operation.Outcome;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Records as a library user sees them, and that user's objects as JSON. */
public record Views(ObjectMapper mapper) {
    /** The tenant of all that the library does. */
    public static final String TENANT = "default";

    public JsonValue json(String field, @Nullable Object value) {
        try {
            return Limits.value(field, new JsonValue(mapper.writeValueAsBytes(value)));
        } catch (JsonProcessingException unwritable) {
            throw new IllegalArgumentException("'" + field + "' cannot be written as JSON", unwritable);
        }
    }

    public OperationEvent event(Event event) {
        return new OperationEvent(
                event.id(),
                OperationEvent.Type.valueOf(event.type().name()),
                Instant.ofEpochMilli(event.timestamp()),
                event.attempt(),
                operation(event.storeKey(), event.operation()));
    }

    public Operation operation(Decision<OperationRecord> decision) {
        return operation(decision.key(), (io.oncegate.rules.operation.Operation) decision.present());
    }

    public Claim claim(Decision<io.oncegate.rules.claim.Claim> decision, @Nullable String token) {
        var claim = decision.present();
        var completion = claim.completion();
        var origin = claim.origin();
        return new Claim(
                claim.key(),
                Claim.State.valueOf(claim.stateAt(decision.now()).name()),
                token,
                claim.attempt().number(),
                Instant.ofEpochMilli(claim.attempt().startedAt()),
                completion == null ? Instant.ofEpochMilli(claim.attempt().leaseEndsAt()) : null,
                completion == null ? null : payload(completion.result()),
                origin == null ? null : origin.method(),
                origin == null ? null : origin.path(),
                origin == null ? null : origin.idempotencyKey());
    }

    private Operation operation(String storeKey, io.oncegate.rules.operation.Operation operation) {
        Outcome outcome = operation.outcome();
        List<Outcome.LateResult> late = outcome == null ? List.of() : outcome.lateResults();
        return new Operation(
                operation.request().id(),
                outcome == null
                        ? Operation.State.PENDING
                        : Operation.State.valueOf(outcome.kind().name()),
                operation.request().queue(),
                Instant.ofEpochMilli(operation.identity().createdAt()),
                Instant.ofEpochMilli(operation.deadline()),
                operation.callbackToken(storeKey),
                payload(operation.request().data()),
                valueOf(outcome, Outcome.Kind.COMPLETED),
                valueOf(outcome, Outcome.Kind.FAILED),
                outcome == null ? null : Instant.ofEpochMilli(outcome.settledAt()),
                late.stream()
                        .map(one -> new Operation.LateResult(
                                new Stored(one.result(), mapper), Instant.ofEpochMilli(one.receivedAt())))
                        .toList());
    }

    private @Nullable Payload valueOf(@Nullable Outcome outcome, Outcome.Kind kind) {
        return outcome != null && outcome.kind() == kind ? payload(outcome.value()) : null;
    }

    private @Nullable Payload payload(@Nullable JsonValue value) {
        return value == null ? null : new Stored(value, mapper);
    }

    private record Stored(JsonValue value, ObjectMapper mapper) implements Payload, JsonSerializable {
        @Override
        public String json() {
            return value.toString();
        }

        @Override
        public <T> T as(Class<T> type) {
            try {
                return mapper.readValue(value.utf8(), type);
            } catch (IOException unreadable) {
                throw new IllegalArgumentException("The payload is no " + type.getName(), unreadable);
            }
        }

        @Override
        public void serialize(JsonGenerator out, SerializerProvider provider) throws IOException {
            out.writeRawValue(json());
        }

        @Override
        public void serializeWithType(JsonGenerator out, SerializerProvider provider, TypeSerializer type)
                throws IOException {
            serialize(out, provider);
        }

        @Override
        public String toString() {
            return json();
        }
    }
}
