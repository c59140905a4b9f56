package io.oncegate.rules.operation;

/** What the store may hold under an operation's id. */
public sealed interface OperationRecord permits Operation, OperationRecord.Early {
    /** An outcome that came before its operation. */
    record Early(Outcome outcome, long heldUntil) implements OperationRecord {}
}
