package io.oncegate.rules.operation;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An operation's events that are not acknowledged yet. Only the first is ever delivered.
 *
 * @param acknowledged how many went before, which numbers the first
 * @param attempts how often the first was delivered
 * @param dueAt when the first may be delivered; with none waiting, when the retention began
 */
public record Outbox(
        List<Entry> waiting,
        int acknowledged,
        int attempts,
        @Nullable String lastError,
        long dueAt) {
    public record Entry(EventType type, long timestamp) {}

    static Outbox emptySince(long time) {
        return new Outbox(List.of(), 0, 0, null, time);
    }

    /** An event that is leased or backing off stays so: the new one waits behind it. */
    Outbox plus(EventType type, long timestamp, long now) {
        List<Entry> more = new ArrayList<>(waiting);
        more.add(new Entry(type, timestamp));
        return new Outbox(more, acknowledged, attempts, lastError, waiting.isEmpty() ? now : dueAt);
    }

    Outbox leasedUntil(long time) {
        return new Outbox(waiting, acknowledged, attempts + 1, lastError, time);
    }

    Outbox dueAgainAt(long time, @Nullable String error) {
        return new Outbox(waiting, acknowledged, attempts, error, time);
    }

    Outbox withoutFirst(long now) {
        return new Outbox(waiting.subList(1, waiting.size()), acknowledged + 1, 0, null, now);
    }
}
