package io.oncegate.rules.operation;

public enum EventType {
    COMPLETED("operation.completed"),
    FAILED("operation.failed"),
    CANCELLED("operation.cancelled"),
    TIMED_OUT("operation.timed-out"),
    LATE_RESULT("operation.late-result");

    private final String label;

    EventType(String label) {
        this.label = label;
    }

    public String label() {
        return label;
    }
}
