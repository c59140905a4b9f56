package io.oncegate.rules;

import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.concurrent.TimeUnit;

/** How long one caller is prepared to wait, counted from its making. */
public final class Wait {
    private final long endsAt;
    private final Promise<Void> abandoned = Promise.promise();

    public Wait(long millis) {
        endsAt = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(millis);
    }

    public static Wait none() {
        return new Wait(0);
    }

    /** The caller has gone: nothing more is to be taken or started for it. */
    public void abandon() {
        abandoned.tryComplete();
    }

    public boolean isAbandoned() {
        return abandoned.future().isComplete();
    }

    public boolean isOver() {
        return System.nanoTime() - endsAt >= 0;
    }

    /** Whichever of the two is over first. */
    public Wait orSooner(Wait other) {
        return other.endsAt - endsAt < 0 ? other : this;
    }

    long remainingMillis() {
        return TimeUnit.NANOSECONDS.toMillis(endsAt - System.nanoTime()) + 1;
    }

    Future<Void> abandonment() {
        return abandoned.future();
    }
}
