package io.oncegate.rules.operation;

import io.oncegate.rules.Decision;
import io.oncegate.rules.Records;
import io.oncegate.rules.Verdict;
import io.oncegate.telemetry.Count;
import io.oncegate.telemetry.Timing;
import org.jspecify.annotations.Nullable;

/** Counts what becomes of operations and events by what was written, so each counts once whichever call did it. */
final class OperationCounts implements Records.Observer<OperationRecord> {
    static void countReplay(Decision<OperationRecord> created) {
        if (created.verdict() == Verdict.OK) {
            Count.OPERATION_REPLAYED.increment();
        }
    }

    @Override
    public void changed(@Nullable OperationRecord before, @Nullable OperationRecord after, long now) {
        if (!(after instanceof Operation next)) {
            return;
        }
        if (before instanceof Operation last) {
            countOutcome(last.outcome(), next.outcome(), now);
            countDelivery(last.outbox(), next.outbox());
        } else {
            Count.OPERATION_CREATED.increment();
            countOutcome(null, next.outcome(), now);
        }
    }

    private static void countOutcome(@Nullable Outcome last, @Nullable Outcome next, long now) {
        if (next == null) {
            return;
        }
        for (int late = last == null ? 0 : last.lateResults().size();
                late < next.lateResults().size();
                late++) {
            Count.OPERATION_LATE_RESULT.increment();
        }
        if (last != null) {
            return;
        }
        switch (next.kind()) {
            case COMPLETED -> Count.OPERATION_COMPLETED.increment();
            case FAILED -> Count.OPERATION_FAILED.increment();
            case CANCELLED -> Count.OPERATION_CANCELLED.increment();
            case TIMED_OUT -> {
                Count.OPERATION_TIMED_OUT.increment();
                Timing.SWEEP_LATENESS.record((now - next.settledAt()) / 1e3);
            }
        }
    }

    private static void countDelivery(Outbox last, Outbox next) {
        if (next.acknowledged() > last.acknowledged()) {
            Count.EVENT_ACKNOWLEDGED.increment();
        } else if (next.attempts() > last.attempts()) {
            Count.EVENT_DELIVERED.increment();
            if (next.attempts() > 1) {
                Count.EVENT_RETRIED.increment();
            }
        }
    }
}
