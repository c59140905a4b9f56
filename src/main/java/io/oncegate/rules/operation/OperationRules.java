package io.oncegate.rules.operation;

import io.oncegate.rules.Bits;
import io.oncegate.rules.Rule;
import io.oncegate.rules.Rule.Step;
import io.oncegate.rules.Verdict;
import io.oncegate.rules.operation.Operation.Identity;
import io.oncegate.rules.operation.OperationRecord.Early;
import org.jspecify.annotations.Nullable;

/** One outcome: the first report before the deadline stands, and later results are kept beside it. */
final class OperationRules {
    private OperationRules() {}

    static Rule<OperationRecord> create(OperationRequest request, Bits secret, long nonce) {
        return (record, now) -> {
            if (record instanceof Operation known) {
                return new Step<>(known.at(now), known.request().equals(request) ? Verdict.OK : Verdict.KEY_REUSED);
            }
            Operation pending = new Operation(
                    request,
                    new Identity(secret, nonce, now),
                    request.deadline().from(now),
                    null,
                    Outbox.emptySince(now));
            return new Step<>(
                    record instanceof Early early ? pending.settled(early.outcome(), true, now) : pending.at(now),
                    Verdict.GRANTED);
        };
    }

    /** Changes nothing but an operation that is past its deadline. */
    static Rule<OperationRecord> read() {
        return onOperation((operation, now) -> new Step<>(operation, Verdict.OK));
    }

    /** With a hold, the report is kept that long for an operation that does not exist yet. */
    static Rule<OperationRecord> report(Report report, @Nullable Long hold) {
        return (record, now) -> {
            if (record instanceof Operation operation) {
                return settle(operation.at(now), report, false, now);
            }
            return hold == null ? new Step<>(record, Verdict.NOT_FOUND) : hold((Early) record, report, now + hold, now);
        };
    }

    static Rule<OperationRecord> callback(Bits secret, Report report) {
        return (record, now) -> record instanceof Operation operation
                        && operation.identity().secret().equals(secret)
                ? settle(operation.at(now), report, true, now)
                : new Step<>(record, Verdict.NOT_FOUND);
    }

    static Rule<OperationRecord> extend(Deadline deadline) {
        return onOperation((operation, now) -> operation.outcome() == null
                ? new Step<>(operation.extendedTo(deadline.from(now)).at(now), Verdict.OK)
                : new Step<>(operation, Verdict.ALREADY_SETTLED));
    }

    private static Step<OperationRecord> settle(Operation operation, Report report, boolean notify, long now) {
        Outcome outcome = operation.outcome();
        if (outcome == null) {
            return new Step<>(
                    operation.settled(Outcome.of(report.kind(), report.value(), now), notify, now), Verdict.OK);
        }
        if (!outcome.lacks(report)) {
            return new Step<>(operation, outcome.isRepeatedBy(report) ? Verdict.OK : Verdict.ALREADY_SETTLED);
        }
        if (outcome.isFull()) {
            return new Step<>(operation, Verdict.TOO_MANY_LATE_RESULTS);
        }
        Outbox outbox = operation.outbox().plus(EventType.LATE_RESULT, now, now);
        return new Step<>(operation.with(outcome.withLate(report.value(), now), outbox), Verdict.ALREADY_SETTLED);
    }

    private static Step<OperationRecord> hold(@Nullable Early early, Report report, long until, long now) {
        if (early == null) {
            return new Step<>(new Early(Outcome.of(report.kind(), report.value(), now), until), Verdict.HELD);
        }
        Outcome outcome = early.outcome();
        if (outcome.lacks(report)) {
            if (outcome.isFull()) {
                return new Step<>(early, Verdict.TOO_MANY_LATE_RESULTS);
            }
            outcome = outcome.withLate(report.value(), now);
        }
        return new Step<>(new Early(outcome, Math.max(until, early.heldUntil())), Verdict.HELD);
    }

    static Rule<OperationRecord> onOperation(OnOperation rule) {
        return (record, now) -> record instanceof Operation operation
                ? rule.apply(operation.at(now), now)
                : new Step<>(record, Verdict.NOT_FOUND);
    }

    interface OnOperation {
        Step<OperationRecord> apply(Operation operation, long now);
    }
}
