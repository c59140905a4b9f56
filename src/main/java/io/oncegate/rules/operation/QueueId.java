package io.oncegate.rules.operation;

/** A tenant's queue of events. */
public record QueueId(String tenant, String name) {
    static QueueId of(Operation operation) {
        return new QueueId(operation.request().tenant(), operation.request().queue());
    }

    String index() {
        return OperationCodec.queueIndex(tenant, name);
    }
}
