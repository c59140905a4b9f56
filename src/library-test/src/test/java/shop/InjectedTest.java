package shop;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.oncegate.Claim;
import io.oncegate.Claims;
import io.oncegate.Locks;
import io.oncegate.NewClaim;
import io.oncegate.NewOperation;
import io.oncegate.Operation;
import io.oncegate.OperationEvent;
import io.oncegate.Operations;
import io.oncegate.Refusal;
import io.oncegate.RefusedException;
import io.oncegate.testing.Api;
import io.oncegate.testing.Wait;
import io.quarkus.test.common.QuarkusTestResource;
import io.quarkus.test.junit.QuarkusTest;
import io.vertx.core.Vertx;
import jakarta.inject.Inject;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import shop.Ledger.Transfer;

@QuarkusTest
@QuarkusTestResource(Redis.class)
class InjectedTest {
    private final String key = "订单/" + Api.fresh();
    private final Transfer transfer = new Transfer("a", Long.MAX_VALUE);

    @Inject
    Locks locks;

    @Inject
    Claims claims;

    @Inject
    Operations operations;

    @Inject
    Events events;

    @Inject
    Vertx vertx;

    static void isRefused(Refusal refusal, ThrowingCallable call) {
        assertThatThrownBy(call)
                .isInstanceOfSatisfying(
                        RefusedException.class,
                        refused -> assertThat(refused.refusal()).isEqualTo(refusal));
    }

    @Test
    void aLockThatHasLapsedCannotFreeItsSuccessor() {
        Locks.Lock lapsed = locks.tryAcquire(key, ofMillis(1)).orElseThrow();
        Wait.untilPast(lapsed.expiresAt());
        Locks.Lock successor = locks.tryAcquire(key, ofMinutes(10)).orElseThrow();

        assertThat(locks.release(lapsed)).isFalse();
        assertThat(locks.tryAcquire(key, ofMinutes(10))).isEmpty();
        assertThat(locks.release(successor)).isTrue();
        assertThat(locks.tryAcquire(key, ofMinutes(10))).isPresent();
    }

    @Test
    void aReactiveCallGoesOnInItsCallersContext() {
        var sameContext = new CompletableFuture<Boolean>();
        vertx.runOnContext(ignored -> {
            var context = Vertx.currentContext();
            locks.tryAcquireAsync(key, ofMinutes(1))
                    .subscribe()
                    .with(
                            lock -> sameContext.complete(lock.isPresent() && Vertx.currentContext() == context),
                            sameContext::completeExceptionally);
        });
        assertThat(sameContext.join()).isTrue();
    }

    @Test
    void aCompletedClaimKeepsItsResultThroughALateRelease() {
        NewClaim asked = NewClaim.of(key).withFingerprint("5");
        Claim started = claims.renew(claims.begin(asked), ofMinutes(10));
        isRefused(Refusal.IN_PROGRESS, () -> claims.begin(asked));
        var waiter = claims.beginAsync(asked.withWait(ofMinutes(1))).subscribeAsCompletionStage();
        claims.complete(started, transfer);

        isRefused(Refusal.NOT_HOLDER, () -> claims.release(started));
        assertThat(waiter.join().result().as(Transfer.class)).isEqualTo(transfer);
        assertThat(claims.begin(asked).state()).isEqualTo(Claim.State.COMPLETED);
        isRefused(Refusal.KEY_REUSED, () -> claims.begin(asked.withFingerprint("6")));
        claims.forget(key);
        assertThat(claims.get(key)).isEmpty();
    }

    @Test
    void aSilentClaimIsListedAndTakenOverOrResolved() {
        NewClaim asked = NewClaim.of(key).withLease(ofMillis(1));
        Wait.untilPast(claims.begin(asked).leaseEndsAt());
        isRefused(Refusal.OUTCOME_UNKNOWN, () -> claims.begin(asked));
        assertThat(claims.unknown(100)).extracting(Claim::key).contains(key);

        Claim second = claims.begin(asked.withTakeover());
        assertThat(second.attempt()).isEqualTo(2);
        claims.release(second);
        claims.resolve(key, true, transfer);
        assertThat(claims.get(key).orElseThrow().result().as(Transfer.class)).isEqualTo(transfer);
    }

    @Test
    void anOperationHasOneOutcome() {
        NewOperation asked = NewOperation.within(ofMinutes(10)).withId(key).withData(transfer);
        Operation created = operations.create(asked);
        assertThat(operations.create(asked).createdAt()).isEqualTo(created.createdAt());
        isRefused(Refusal.KEY_REUSED, () -> operations.create(asked.withData(1)));
        assertThat(operations.extend(key, ofMinutes(20)).deadline()).isAfter(created.deadline());
        assertThat(operations.pending(1_000)).extracting(Operation::id).contains(key);

        var waiter = operations.getAsync(key, ofMinutes(1)).subscribeAsCompletionStage();
        assertThat(operations.fail(key, created.data()).error().as(Transfer.class))
                .isEqualTo(transfer);
        assertThat(waiter.join().orElseThrow().state()).isEqualTo(Operation.State.FAILED);
        isRefused(Refusal.ALREADY_SETTLED, () -> operations.cancel(key));
    }

    @Test
    void aResultThatComesFirstIsHeldOnlyOnRequest() {
        isRefused(Refusal.NOT_FOUND, () -> operations.complete(key, "paid"));
        assertThat(operations.complete(key, "paid", ofMinutes(10))).isEmpty();

        Operation created = operations.create(NewOperation.within(ofMinutes(10)).withId(key));
        assertThat(created.result().as(String.class)).isEqualTo("paid");
        assertThat(eventsOf(key, 1).get(0).type()).isEqualTo(OperationEvent.Type.COMPLETED);
    }

    @Test
    void observersHearOfASilenceAndThenOfTheLateResult() {
        operations.create(NewOperation.within(ofMillis(50))
                .withId(key)
                .withQueue("refunds")
                .withData(transfer));
        assertThat(eventsOf(key, 1).get(0).operation().data().as(Transfer.class))
                .isEqualTo(transfer);
        isRefused(Refusal.ALREADY_SETTLED, () -> operations.complete(key, "late"));

        List<OperationEvent> seen = eventsOf(key, 2);
        assertThat(seen)
                .extracting(OperationEvent::type)
                .containsExactly(OperationEvent.Type.TIMED_OUT, OperationEvent.Type.LATE_RESULT);
        assertThat(seen.get(1).operation().lateResults().get(0).result().json()).isEqualTo("\"late\"");
    }

    @ParameterizedTest
    @ValueSource(strings = {"sync-fails", "async-fails"})
    void anEventComesAgainIfAnObserverThrows(String prefix) {
        operations.create(NewOperation.by(Instant.EPOCH).withId(prefix + key));

        List<OperationEvent> seen = eventsOf(prefix + key, 2);
        assertThat(seen).extracting(OperationEvent::attempt).containsExactly(1, 2);
        assertThat(seen.get(1).id()).isEqualTo(seen.get(0).id());
    }

    @Test
    void badInputIsRefusedByName() {
        assertThatThrownBy(() -> locks.tryAcquire("", ofMinutes(1))).hasMessageContaining("'key'");
        assertThatThrownBy(() -> claims.begin(NewClaim.of(key).withLease(ofMillis(-1))))
                .hasMessageContaining("'lease'");
        assertThatThrownBy(() -> operations.create(NewOperation.by(Instant.MAX)))
                .hasMessageContaining("'deadline'");
        isRefused(
                Refusal.TOO_LARGE,
                () -> operations.create(NewOperation.within(ofMinutes(1)).withData("x".repeat(300_000))));
    }

    private List<OperationEvent> eventsOf(String id, int count) {
        return Wait.until(() -> events.of(id), seen -> seen.size() >= count);
    }
}
