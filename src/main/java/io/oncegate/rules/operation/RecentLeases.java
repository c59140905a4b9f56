package io.oncegate.rules.operation;

import io.oncegate.store.Stored;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What this instance wrote as it leased events, so that their acknowledgement needs no read. It is only a guess. */
final class RecentLeases {
    private static final int MAX_RECORDS = 4_000;
    private static final int MAX_RECORD_BYTES = 2 << 10;

    private final Map<String, Stored> oldestFirst = new LinkedHashMap<>();

    synchronized void remember(Stored leased) {
        if (leased.bytes().length <= MAX_RECORD_BYTES) {
            oldestFirst.put(leased.key(), leased);
        }
        if (oldestFirst.size() > MAX_RECORDS) {
            oldestFirst.remove(oldestFirst.keySet().iterator().next());
        }
    }

    synchronized @Nullable Stored take(String key) {
        return oldestFirst.remove(key);
    }
}
