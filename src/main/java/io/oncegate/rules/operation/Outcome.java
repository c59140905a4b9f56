package io.oncegate.rules.operation;

import io.oncegate.json.JsonValue;
import java.util.ArrayList;
import java.util.List;

/**
 * How an operation ended, and the results that came too late to change that.
 *
 * @param value the result or the error; JSON null for other kinds
 */
public record Outcome(Kind kind, JsonValue value, long settledAt, List<LateResult> lateResults) {
    public static final int MAX_LATE_RESULTS = 10;

    public enum Kind {
        COMPLETED("completed", EventType.COMPLETED),
        FAILED("failed", EventType.FAILED),
        CANCELLED("cancelled", EventType.CANCELLED),
        TIMED_OUT("timed-out", EventType.TIMED_OUT);

        private final String label;
        private final EventType event;

        Kind(String label, EventType event) {
            this.label = label;
            this.event = event;
        }

        public String label() {
            return label;
        }

        EventType event() {
            return event;
        }
    }

    public record LateResult(JsonValue result, long receivedAt) {}

    static Outcome of(Kind kind, JsonValue value, long settledAt) {
        return new Outcome(kind, value, settledAt, List.of());
    }

    boolean isRepeatedBy(Report report) {
        return kind == report.kind() && value.equals(report.value());
    }

    /** Whether the report brings a result that is not held yet. */
    boolean lacks(Report report) {
        return report.kind() == Kind.COMPLETED
                && !isRepeatedBy(report)
                && lateResults.stream().noneMatch(late -> late.result().equals(report.value()));
    }

    boolean isFull() {
        return lateResults.size() >= MAX_LATE_RESULTS;
    }

    Outcome withLate(JsonValue result, long now) {
        List<LateResult> more = new ArrayList<>(lateResults);
        more.add(new LateResult(result, now));
        return new Outcome(kind, value, settledAt, more);
    }
}
