package io.oncegate.http;

import static java.util.Objects.requireNonNullElse;

import io.oncegate.rules.Bits;
import io.oncegate.rules.Errands;
import io.oncegate.rules.Verdict;
import io.oncegate.rules.claim.Grant;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import java.util.function.Supplier;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Leave to do the work. Its lease is renewed, and a shutdown waits, until one of the methods here is called: one has to
 * be, on every path. Only the first counts, except that any other may follow {@link #giveUp}.
 *
 * <p>Their futures never fail. They complete once the store has the outcome or has failed to take it, so the answer can
 * then be sent; a write that failed is repeated in the background.
 */
public final class HeldClaim implements Admission {
    private static final Logger LOG = Logger.getLogger(HeldClaim.class);

    private final Grant grant;
    private final String key;
    private final Bits earner;
    private final IdempotencyPolicy policy;
    private final Errands errands;
    private final Heartbeat renewal;
    private @Nullable Future<Void> lastOutcome;
    private boolean settled;

    HeldClaim(Vertx vertx, Errands errands, Grant grant, String key, Bits earner, IdempotencyPolicy policy) {
        this.grant = grant;
        this.key = key;
        this.earner = earner;
        this.policy = policy;
        this.errands = errands;
        this.renewal = new Heartbeat(vertx, policy.lease() / 3, grant::renew);
        errands.begin();
        renewal.startIn(policy.lease() / 3);
    }

    /** The key under {@code /v1/claims}. */
    public String key() {
        return key;
    }

    /** Releases, gives up or completes, as the policy reads the answer. */
    public Future<Void> settle(Answer answer) {
        return settle(policy.endingOf(answer), answer);
    }

    public Future<Void> settle(Ending ending, Answer answer) {
        return switch (ending) {
            case RELEASE -> release();
            case UNKNOWN -> giveUp();
            case STORE -> complete(answer);
        };
    }

    /** Settles by an answer whose bytes are not at hand. */
    public Future<Void> settleWithout(Ending ending, int status) {
        return ending == Ending.STORE ? completeWithout(status) : settle(ending, Answer.empty(status));
    }

    /** Keeps the answer for repeats; of one that is too large, only its status. */
    public Future<Void> complete(Answer answer) {
        return answer.body().length > policy.maxStoredResponse()
                ? completeWithout(answer.status())
                : complete(StoredAnswer.of(earner, answer));
    }

    /**
     * The work is done and its answer is not kept, so a repeat gets {@code already-done}.
     *
     * @param status 0 if it is not known
     */
    public Future<Void> completeWithout(int status) {
        return complete(new StoredAnswer(earner, status, null));
    }

    /** This attempt did nothing. */
    public Future<Void> release() {
        return write(true, grant::release);
    }

    /** Nobody can say whether the work was done: the claim is unknown from now on, until a late answer settles it. */
    public Future<Void> giveUp() {
        return write(false, grant::giveUp);
    }

    private Future<Void> complete(StoredAnswer answer) {
        byte[] bytes = answer.toBytes();
        return write(
                true,
                () -> grant.complete(bytes).onSuccess(verdict -> {
                    if (verdict != Verdict.OK) {
                        LOG.warnf(
                                "The work for claim %s was done, but the claim had lapsed, been resolved or been taken over",
                                key);
                    }
                }));
    }

    private Future<Void> write(boolean settles, Supplier<Future<Verdict>> write) {
        Promise<Void> tried = Promise.promise();
        Future<?> before;
        synchronized (this) {
            if (lastOutcome != null && (settled || !settles)) {
                return lastOutcome;
            }
            settled = settles;
            before = lastOutcome;
            lastOutcome = tried.future();
        }
        // A renewal that is under way must not land after this.
        Future<?> renewing = renewal.stop();
        boolean first = before == null;
        requireNonNullElse(first ? renewing : before, Future.succeededFuture()).onComplete(ended -> {
            persist(write, tried);
            if (first) {
                errands.end();
            }
        });
        return tried.future();
    }

    private void persist(Supplier<Future<Verdict>> write, Promise<Void> tried) {
        errands.untilStored(() -> write.get().onComplete(attempt -> tried.tryComplete()))
                .onFailure(failure ->
                        LOG.warnf("The outcome of claim %s could not be stored: %s", key, failure.getMessage()));
    }
}
