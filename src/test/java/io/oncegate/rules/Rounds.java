package io.oncegate.rules;

import static org.assertj.core.api.Assertions.assertThat;

import io.oncegate.store.StoreException;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.Supplier;

/** Races calls against each other, then requires that they answered as a model does when asked one by one. */
public final class Rounds {
    private Rounds() {}

    /** The same call for the real rules and for the model; each describes its answer as text. */
    public record Move(String name, Supplier<Future<String>> real, Supplier<String> model) {}

    private record Started(Move move, ShuffledStore.Call<String> call) {}

    /** Adds each call's name and verdict to {@code seen}, so that a test can prove what it reached. */
    public static void play(ShuffledStore store, Random random, Supplier<Move> moves, String where, Set<String> seen) {
        List<Started> round = new ArrayList<>();
        for (int left = 1 + random.nextInt(5); left > 0; left--) {
            Move move = moves.get();
            round.add(new Started(move, store.start(move.real())));
        }
        store.settle();
        round.sort(Comparator.comparingLong(started -> started.call().order()));
        for (Started started : round) {
            Future<String> answer = started.call().result();
            String expected =
                    started.call().tookEffect() ? started.move().model().get() : null;
            if (answer.succeeded()) {
                assertThat(answer.result())
                        .as("%s in %s", started.move().name(), where)
                        .isEqualTo(expected);
                seen.add(started.move().name() + " " + expected.split(" ", 2)[0]);
            } else {
                assertThat(answer.cause()).as(where).isInstanceOf(StoreException.class);
            }
        }
    }
}
