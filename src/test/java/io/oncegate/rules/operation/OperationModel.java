package io.oncegate.rules.operation;

import java.util.ArrayList;
import java.util.List;

/** One id's operation as the contract tells it, with no store and no race. */
final class OperationModel {
    static final long RETENTION = 12;

    private final List<String> late = new ArrayList<>();
    private final List<String> events = new ArrayList<>();
    private long now;
    private String terms;
    private boolean alwaysNotify;
    private long deadline;
    private String outcome;
    private long goneAt;
    private long hiddenUntil;
    private int attempts;

    void setTime(long time) {
        now = time;
        if (terms != null && outcome == null && deadline <= now) {
            settle("timed-out null", true);
        } else if (outcome != null && events.isEmpty() && goneAt <= now) {
            terms = null;
            outcome = null;
            late.clear();
        }
    }

    String create(long timeout, boolean notify) {
        String asked = timeout + " " + notify;
        if (terms != null) {
            return say(terms.equals(asked) ? "OK" : "KEY_REUSED");
        }
        terms = asked;
        alwaysNotify = notify;
        deadline = now + timeout;
        if (outcome != null) {
            settle(outcome, true);
            late.forEach(result -> queue("late-result"));
        }
        return say("GRANTED");
    }

    String report(String state, String value, boolean byCallback, Long hold) {
        String reported = state + " " + value;
        boolean news = state.equals("completed") && !reported.equals(outcome) && !late.contains(value);
        if (terms == null && hold == null) {
            return say("NOT_FOUND");
        }
        if (outcome != null && news && late.size() == 10) {
            return say("TOO_MANY_LATE_RESULTS");
        }
        if (terms == null) {
            goneAt = Math.max(outcome == null ? 0 : goneAt, now + hold);
            if (outcome == null) {
                outcome = reported;
            } else if (news) {
                late.add(value);
            }
            return say("HELD");
        }
        if (outcome == null) {
            settle(reported, byCallback);
        } else if (news) {
            late.add(value);
            queue("late-result");
        }
        return say(reported.equals(outcome) ? "OK" : "ALREADY_SETTLED");
    }

    String extend(long timeout) {
        if (terms == null || outcome != null) {
            return say(terms == null ? "NOT_FOUND" : "ALREADY_SETTLED");
        }
        deadline = now + timeout;
        return say("OK");
    }

    String take(long lease) {
        if (events.isEmpty() || hiddenUntil > now) {
            return say(events.isEmpty() ? "NOT_FOUND" : "LOCKED");
        }
        hiddenUntil = now + lease;
        attempts++;
        return say("GRANTED");
    }

    String acknowledge(boolean namesTheFirst) {
        if (!namesTheFirst) {
            return say("NOT_FOUND");
        }
        events.remove(0);
        hiddenUntil = now;
        attempts = 0;
        goneAt = now + RETENTION;
        return say("OK");
    }

    private void settle(String settled, boolean notify) {
        outcome = settled;
        goneAt = now + RETENTION;
        if (notify || alwaysNotify) {
            queue(settled.split(" ", 2)[0]);
        }
    }

    private void queue(String type) {
        events.add("operation." + type);
    }

    private String say(String verdict) {
        return terms == null ? verdict : verdict + " " + deadline + " " + outcome + " " + late + events + attempts;
    }
}
