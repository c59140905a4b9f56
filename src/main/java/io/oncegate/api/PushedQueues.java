package io.oncegate.api;

import io.oncegate.rules.operation.QueueId;
import java.util.Set;

/** The queues that Oncegate delivers itself, so that nobody may receive from them. */
public record PushedQueues(Set<QueueId> queues) {}
