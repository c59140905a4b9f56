package io.oncegate.telemetry;

import java.util.concurrent.atomic.LongAdder;

/** Every counter there is. The list is closed, so no caller's text can become a label. */
public enum Count {
    LOCK_GRANTED(Family.LOCKS, "granted"),
    LOCK_REFUSED(Family.LOCKS, "refused"),
    CLAIM_STARTED(Family.CLAIMS, "started"),
    CLAIM_COMPLETED(Family.CLAIMS, "completed"),
    CLAIM_RELEASED(Family.CLAIMS, "released"),
    CLAIM_IN_PROGRESS(Family.CLAIMS, "in-progress"),
    CLAIM_OUTCOME_UNKNOWN(Family.CLAIMS, "outcome-unknown"),
    CLAIM_KEY_REUSED(Family.CLAIMS, "key-reused"),
    OPERATION_CREATED(Family.OPERATIONS, "created"),
    OPERATION_COMPLETED(Family.OPERATIONS, "completed"),
    OPERATION_FAILED(Family.OPERATIONS, "failed"),
    OPERATION_CANCELLED(Family.OPERATIONS, "cancelled"),
    OPERATION_TIMED_OUT(Family.OPERATIONS, "timed-out"),
    OPERATION_LATE_RESULT(Family.OPERATIONS, "late-result"),
    CLAIM_REPLAYED(Family.REPLAYS, "claim"),
    OPERATION_REPLAYED(Family.REPLAYS, "operation"),
    EVENT_DELIVERED(Family.EVENTS, "delivered"),
    EVENT_ACKNOWLEDGED(Family.EVENTS, "acknowledged"),
    EVENT_FAILED(Family.EVENTS, "failed"),
    REQUEST_RETRIED(Family.RETRIES, "request"),
    EVENT_RETRIED(Family.RETRIES, "event"),
    STORE_UNAVAILABLE(Family.FAILURES, "store-unavailable"),
    OVERLOADED(Family.FAILURES, "overloaded"),
    INTERNAL_ERROR(Family.FAILURES, "internal-error");

    public enum Family {
        LOCKS("outcome", "Requests for a lock."),
        CLAIMS("outcome", "What became of claims, and of requests for one."),
        OPERATIONS("outcome", "What became of operations."),
        REPLAYS("kind", "Repeats that were answered from the store."),
        EVENTS("outcome", "Deliveries of events."),
        RETRIES("kind", "Attempts after the first: of a request to an upstream, or of an event."),
        FAILURES("kind", "Calls that Oncegate could not serve.");

        private final String label;
        private final String help;

        Family(String label, String help) {
            this.label = label;
            this.help = help;
        }

        public String label() {
            return label;
        }

        public String help() {
            return help;
        }
    }

    private final Family family;
    private final String labelValue;

    @SuppressWarnings("ImmutableEnumChecker") // one tally for the process, as with a logger
    private final LongAdder total = new LongAdder();

    Count(Family family, String labelValue) {
        this.family = family;
        this.labelValue = labelValue;
    }

    public void increment() {
        total.increment();
    }

    public long total() {
        return total.sum();
    }

    public Family family() {
        return family;
    }

    public String labelValue() {
        return labelValue;
    }
}
