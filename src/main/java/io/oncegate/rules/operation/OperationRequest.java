package io.oncegate.rules.operation;

import io.oncegate.json.JsonValue;
import org.jspecify.annotations.Nullable;

/** What an operation was created with. A repeat of the create has to be equal to it. */
public record OperationRequest(
        String tenant,
        String id,
        String queue,
        Deadline deadline,
        long retention,
        boolean alwaysNotify,
        @Nullable JsonValue data) {
    public static final String DEFAULT_QUEUE = "default";
    public static final long DEFAULT_RETENTION = 86_400_000;
}
