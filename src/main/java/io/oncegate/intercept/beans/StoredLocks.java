package io.oncegate.intercept.beans;

import static io.oncegate.http.Views.TENANT;

import io.oncegate.Locks;
import io.oncegate.rules.Limits;
import io.oncegate.rules.Token;
import io.oncegate.rules.Verdict;
import io.oncegate.rules.lock.LockService;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

@Singleton
class StoredLocks implements Locks {
    private final LockService locks;

    StoredLocks(LockService locks) {
        this.locks = locks;
    }

    @Override
    public Uni<Optional<Lock>> tryAcquireAsync(String key, Duration expire) {
        return Calls.uni(() -> {
            Token token = Token.generate();
            return locks.acquire(TENANT, Limits.key("key", key), token, Limits.duration("expire", expire))
                    .map(decision -> decision.verdict() == Verdict.GRANTED
                            ? Optional.of(new Lock(
                                    key,
                                    token.text(),
                                    Instant.ofEpochMilli(decision.present().expiresAt())))
                            : Optional.empty());
        });
    }

    @Override
    public Uni<Boolean> releaseAsync(Lock lock) {
        return Calls.uni(() -> locks.release(TENANT, lock.key(), Token.of(lock.token()))
                .map(decision -> decision.verdict() == Verdict.OK));
    }
}
