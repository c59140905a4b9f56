package io.oncegate.store;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PageMergeTest {
    private static final Comparator<Stored> IN_ORDER = Comparator.comparing(Stored::position);
    private static final PageMerge.Source FAILING =
            query -> Future.failedFuture(new StoreException(StoreException.Kind.REFUSED, "down"));

    /** Answers with at most {@code most} records, as a shard does when they are large. */
    private record Shard(List<Stored> records, long now, int most) implements PageMerge.Source {
        @Override
        public Future<Page> page(PageQuery query) {
            List<Stored> after = records.stream()
                    .filter(record -> record.position().compareTo(query.after()) > 0)
                    .sorted(IN_ORDER)
                    .toList();
            List<Stored> page = after.stream()
                    .filter(record -> !query.onlyDue() || record.due() <= now)
                    .limit(Math.min(query.limit(), most))
                    .toList();
            long nextDue = page.size() < after.size() ? after.get(page.size()).due() : Page.NEVER;
            return Future.succeededFuture(new Page(page, nextDue, now));
        }
    }

    @Test
    void shardsOfAnySkewAndClockGiveThePageOfOneStoreWithTheEarliestClock() {
        var random = new Random(5);
        for (int round = 0; round < 2_000; round++) {
            List<Shard> shards = IntStream.range(0, random.nextInt(1, 6))
                    .mapToObj(i -> new Shard(new ArrayList<>(), random.nextInt(4, 8), random.nextInt(1, 30)))
                    .toList();
            var whole = new Shard(
                    new ArrayList<>(),
                    shards.stream().mapToLong(Shard::now).min().orElseThrow(),
                    1_000);
            for (int i = random.nextInt(80); i > 0; i--) {
                Stored record = record("k" + i, random.nextInt(10));
                whole.records().add(record);
                shards.get(random.nextInt(1 + random.nextInt(shards.size())))
                        .records()
                        .add(record);
            }
            Position after = new Position(random.nextInt(-3, 10), "k" + random.nextInt(80));
            var query = new PageQuery("index", after, random.nextBoolean(), random.nextInt(60));

            assertThat(PageMerge.of(query, shards).result())
                    .as("round %s", round)
                    .isEqualTo(whole.page(query).result());
        }
    }

    @Test
    void aPollLeavesOutAShardThatFailsAndAListFailsWithIt() {
        Stored record = record("k", 1);
        List<PageMerge.Source> shards = List.of(FAILING, new Shard(List.of(record), 5, 10));

        assertThat(PageMerge.of(PageQuery.due("index", 10), shards).result().records())
                .containsExactly(record);
        assertThat(PageMerge.of(new PageQuery("index", Position.START, true, 10), shards)
                        .cause())
                .hasMessage("down");
        assertThat(PageMerge.of(PageQuery.due("index", 10), List.of(FAILING, FAILING))
                        .cause())
                .hasMessage("down");
    }

    private static Stored record(String key, long due) {
        return new Stored(key, 1, new byte[1], "index", due, 0);
    }
}
