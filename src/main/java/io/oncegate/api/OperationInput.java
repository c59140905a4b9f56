package io.oncegate.api;

import io.oncegate.rules.Limits;
import io.oncegate.rules.operation.Deadline;
import io.oncegate.rules.operation.OperationRequest;
import java.time.Instant;
import java.util.function.Supplier;

/** Reads the fields that make or move an operation. */
final class OperationInput {
    private OperationInput() {}

    static String[] fieldNames() {
        return new String[] {"timeout", "deadline", "id", "queue", "data", "alwaysNotify", "retention"};
    }

    static OperationRequest request(String tenant, Fields fields, Supplier<String> idIfAbsent) {
        String id = fields.text("id");
        String queue = fields.text("queue");
        return new OperationRequest(
                tenant,
                id == null ? idIfAbsent.get() : Limits.key("id", id),
                queue == null ? OperationRequest.DEFAULT_QUEUE : Limits.name("queue", queue),
                deadline(fields),
                fields.duration("retention", OperationRequest.DEFAULT_RETENTION),
                fields.isTrue("alwaysNotify"),
                fields.json("data"));
    }

    static Deadline deadline(Fields fields) {
        Long timeout = fields.duration("timeout");
        Instant deadline = fields.instant("deadline");
        if (timeout != null && deadline == null) {
            return Deadline.after(timeout);
        }
        if (timeout == null && deadline != null) {
            return Deadline.at(deadline);
        }
        throw Limits.invalid(
                "timeout",
                timeout == null ? "or 'deadline' is required" : "and 'deadline' exclude each other: send one");
    }
}
