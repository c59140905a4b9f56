package io.oncegate.http;

import io.oncegate.Refusal;
import io.oncegate.RefusedException;
import io.oncegate.rules.Decision;
import io.oncegate.rules.operation.Operation;
import io.oncegate.rules.operation.OperationRecord;
import io.oncegate.rules.operation.Outcome;
import java.util.Map;

/** What every door says when an operation's rule says no. */
public final class OperationRefusals {
    private OperationRefusals() {}

    public static RefusedException of(Decision<OperationRecord> decision, OperationJson json) {
        return switch (decision.verdict()) {
            case KEY_REUSED ->
                new RefusedException(
                        Refusal.KEY_REUSED, "This id was first used with other fields. Repeat those, or use a new id.");
            case ALREADY_SETTLED ->
                new RefusedException(
                        Refusal.ALREADY_SETTLED,
                        "The operation is already " + ((Operation) decision.present()).state()
                                + ", and stays so. A result that differs is kept in its lateResults.",
                        Map.of("operation", json.of(decision)));
            case TOO_MANY_LATE_RESULTS ->
                new RefusedException(
                        Refusal.TOO_LARGE,
                        "The operation already has " + Outcome.MAX_LATE_RESULTS
                                + " lateResults; this result was not kept.");
            case NOT_FOUND ->
                new RefusedException(
                        Refusal.NOT_FOUND,
                        "There is no such operation, or its retention is over. To settle one before it is created,"
                                + " send 'hold'.");
            default -> throw new IllegalArgumentException("No refusal of an operation: " + decision.verdict());
        };
    }
}
