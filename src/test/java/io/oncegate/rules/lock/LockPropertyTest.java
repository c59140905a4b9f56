package io.oncegate.rules.lock;

import static org.assertj.core.api.Assertions.assertThat;

import io.oncegate.rules.Errands;
import io.oncegate.rules.Rounds;
import io.oncegate.rules.Rounds.Move;
import io.oncegate.rules.ShuffledStore;
import io.oncegate.rules.Token;
import io.oncegate.rules.Watchers;
import io.vertx.core.Vertx;
import java.util.HashSet;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class LockPropertyTest {
    @AutoClose
    private final Vertx vertx = Vertx.vertx();

    private ShuffledStore store;
    private LockService locks;
    private String holder;
    private long expiresAt;

    @Test
    void aLockHasOneHolderUntilItIsReleasedOrExpires() {
        Set<String> seen = new HashSet<>();
        for (int seed = 0; seed < 100; seed++) {
            Random random = new Random(seed);
            store = new ShuffledStore(random);
            store.loseReplies(0.1);
            locks = new LockService(store, new Watchers(vertx, store), new Errands(vertx));
            holder = null;
            for (int round = 0; round < 30; round++) {
                Rounds.play(store, random, () -> move(random), "seed " + seed, seen);
                store.advance(random.nextInt(4));
                holder = store.now() < expiresAt ? holder : null;
            }
        }
        assertThat(seen).containsOnly("acquire GRANTED", "acquire LOCKED", "release OK", "release NOT_HOLDER");
    }

    private Move move(Random random) {
        String token = "token-" + random.nextInt(3);
        long expire = 1L + random.nextInt(6);
        if (random.nextBoolean()) {
            return new Move(
                    "acquire",
                    () -> locks.acquire("t", "k", Token.of(token), expire)
                            .map(decision -> decision.verdict() + " "
                                    + decision.present().expiresAt()),
                    () -> {
                        if (holder == null) {
                            holder = token;
                            expiresAt = store.now() + expire;
                        }
                        return (holder.equals(token) ? "GRANTED " : "LOCKED ") + expiresAt;
                    });
        }
        return new Move(
                "release",
                () -> locks.release("t", "k", Token.of(token))
                        .map(decision -> decision.verdict().name()),
                () -> {
                    holder = token.equals(holder) ? null : holder;
                    return holder == null ? "OK" : "NOT_HOLDER";
                });
    }
}
