package io.oncegate.intercept;

import io.oncegate.rules.Decision;
import io.oncegate.rules.lock.Lock;
import io.oncegate.rules.lock.LockService;
import io.vertx.core.Future;
import io.vertx.core.Vertx;

/** Keeps a lock while its method runs. A method that ends within half the lock's time costs no further write. */
final class HeldLock {
    private static final long PROLONG_BY_MS = 5_000;
    private static final long PROLONG_EVERY_MS = 1_000;

    private final Vertx vertx;
    private final LockService locks;
    private final Decision<Lock> grant;
    private final long expire;
    private long timer;
    private boolean ended;
    private Future<?> prolonging = Future.succeededFuture();
    private boolean prolonged;

    HeldLock(Vertx vertx, LockService locks, Decision<Lock> grant, long expire) {
        this.vertx = vertx;
        this.locks = locks;
        this.grant = grant;
        this.expire = expire;
    }

    synchronized void keep() {
        timer = vertx.setTimer(Math.max(1, expire / 2), id -> prolong());
    }

    /** Completes when the lock is again as it was granted. If the store fails, the lock only lapses later. */
    synchronized Future<?> stopKeeping() {
        ended = true;
        vertx.cancelTimer(timer);
        return prolonged ? prolonging.transform(last -> locks.restore(grant)).otherwiseEmpty() : prolonging;
    }

    private synchronized void prolong() {
        if (!ended) {
            prolonged = true;
            prolonging = prolonging.transform(last -> locks.prolong(grant, Math.max(expire, PROLONG_BY_MS)));
            timer = vertx.setTimer(PROLONG_EVERY_MS, id -> prolong());
        }
    }
}
