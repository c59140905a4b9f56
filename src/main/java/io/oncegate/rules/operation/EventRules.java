package io.oncegate.rules.operation;

import io.oncegate.rules.Rule;
import io.oncegate.rules.Rule.Step;
import io.oncegate.rules.Verdict;

/** No lost event: one leaves its operation only by an acknowledgement that names it. */
final class EventRules {
    private EventRules() {}

    /** GRANTED if the event was due. */
    static Rule<OperationRecord> take(QueueId queue, long lease) {
        return waitingIn(
                queue,
                (operation, now) -> operation.outbox().dueAt() <= now
                        ? new Step<>(operation.with(operation.outbox().leasedUntil(now + lease)), Verdict.GRANTED)
                        : new Step<>(operation, Verdict.LOCKED));
    }

    /** Times the operation out if it is overdue, whichever its queue. GRANTED if its event is taken too. */
    static Rule<OperationRecord> timeOutAndTake(QueueId queue, long lease) {
        return OperationRules.onOperation(take(queue, lease)::apply);
    }

    static Rule<OperationRecord> acknowledge(QueueId queue, String storeKey, String eventId) {
        return waitingIn(
                queue,
                (operation, now) -> new Event(storeKey, operation, now).id().equals(eventId)
                        ? new Step<>(operation.with(operation.outbox().withoutFirst(now)), Verdict.OK)
                        : new Step<>(operation, Verdict.NOT_FOUND));
    }

    /** Does nothing if the event has since been acknowledged or taken again. */
    static Rule<OperationRecord> retryLater(Event failed, String error, long delay) {
        return waitingIn(QueueId.of(failed.operation()), (operation, now) -> {
            Event first = new Event(failed.storeKey(), operation, now);
            return first.id().equals(failed.id()) && first.attempt() == failed.attempt()
                    ? new Step<>(operation.with(operation.outbox().dueAgainAt(now + delay, error)), Verdict.OK)
                    : new Step<>(operation, Verdict.NOT_FOUND);
        });
    }

    static Rule<OperationRecord> makeDue(QueueId queue) {
        return waitingIn(queue, (operation, now) -> {
            Outbox outbox = operation.outbox();
            return new Step<>(
                    outbox.dueAt() > now ? operation.with(outbox.dueAgainAt(now, outbox.lastError())) : operation,
                    Verdict.OK);
        });
    }

    private static Rule<OperationRecord> waitingIn(QueueId queue, OperationRules.OnOperation rule) {
        return (record, now) -> record instanceof Operation operation
                        && !operation.outbox().waiting().isEmpty()
                        && QueueId.of(operation).equals(queue)
                ? rule.apply(operation, now)
                : new Step<>(record, Verdict.NOT_FOUND);
    }
}
