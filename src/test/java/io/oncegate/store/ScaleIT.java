package io.oncegate.store;

import static io.oncegate.testing.Api.encoded;
import static io.oncegate.testing.Json.each;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.oncegate.testing.Answer;
import io.oncegate.testing.Api;
import io.oncegate.testing.Child;
import io.oncegate.testing.EventQueue;
import io.oncegate.testing.MySqlUnderTest;
import io.oncegate.testing.Program;
import io.oncegate.testing.Service;
import io.oncegate.testing.StoreUnderTest;
import io.oncegate.testing.Stores;
import io.oncegate.testing.Wait;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * A million pending operations cost no more than ten thousand. Two stores, one of each size, are measured in turns, so
 * that whatever else the machine does strikes both alike.
 */
@Tag("full")
@Isolated
class ScaleIT {
    private static final String PENDING = "/v1/operations?state=pending&limit=";

    private final Instant tomorrow = Instant.now().plus(Duration.ofDays(1));
    private final SoftAssertions softly = new SoftAssertions();
    private final StringBuilder report = new StringBuilder();

    static Stream<String> stores() {
        return Stores.chosenOr("embedded", "redis", "cluster", "mariadb");
    }

    @ParameterizedTest
    @MethodSource("stores")
    void creatingSweepingAndListingTakeAtMostTwiceAsLongAndMemoryStaysFlat(String store) {
        try (StoreUnderTest smallStore = start(store);
                StoreUnderTest largeStore = start(store);
                Service small = Service.on(smallStore).start();
                Service large = Service.on(largeStore).start()) {
            fill(small.api(), 0, 10);
            fill(large.api(), 0, 100);
            long earlyMemory = residentMebibytes(large);
            fill(large.api(), 100, 1_000);
            long lateMemory = residentMebibytes(large);
            String middle = middleOf(small.api());
            List<Api> both = List.of(small.api(), large.api());

            compare(
                    "create",
                    both,
                    300,
                    timed(api -> api.post("/v1/operations", "{'timeout': '2d'}").is(201)));
            compare("list", both, 100, timed(api -> list(api, "")));
            compare("list from the middle", both, 100, timed(api -> list(api, "&cursor=" + encoded(middle))));
            compare("sweep of 500", both, 11, ScaleIT::sweep);

            System.out.printf("scale: %s:%s memory %d / %d MiB%n", store, report, earlyMemory, lateMemory);
            softly.assertThat(lateMemory).as("memory").isLessThanOrEqualTo(earlyMemory * 3 / 2);
            softly.assertAll();
        }
    }

    /** MySQL's memory is sized as docs/stores.md advises. */
    private static StoreUnderTest start(String store) {
        return store.startsWith("m")
                ? new MySqlUnderTest(
                        Program.valueOf(store.toUpperCase(Locale.ROOT)),
                        "--innodb-buffer-pool-size=1G",
                        store.equals("mariadb") ? "--innodb-log-file-size=1G" : "--innodb-redo-log-capacity=1G")
                : Stores.start(store);
    }

    /** Counts in thousands. The deadlines of every thousand are spread over the same hour. */
    private void fill(Api api, int from, int to) {
        for (int thousand = from; thousand < to; thousand++) {
            String operations = IntStream.range(thousand * 1_000, (thousand + 1) * 1_000)
                    .mapToObj(i -> "{'id': 'order-" + i + "', 'deadline': '"
                            + tomorrow.plusMillis(i % 1_000 * 3_600L + i / 1_000) + "'}")
                    .collect(joining(",", "{'operations': [", "]}"));
            Wait.until(
                    () -> api.post("/v1/batch/operations", operations),
                    answer -> answer.status() == 200
                            && List.of("200", "201").containsAll(each(answer.list("results"), "/status")));
        }
    }

    private static String middleOf(Api small) {
        Answer page = small.get(PENDING + 1_000);
        for (int i = 1; i < 5; i++) {
            page = small.get(PENDING + "1000&cursor=" + encoded(page.text("next")));
        }
        return page.text("next");
    }

    private static void list(Api api, String cursor) {
        assertThat(api.get(PENDING + 100 + cursor).is(200).list("operations")).hasSize(100);
    }

    /** From a deadline that 500 operations share until all their events wait. */
    private static long sweep(Api api) {
        EventQueue queue = EventQueue.fresh(api);
        Instant deadline = Instant.now().plusMillis(300);
        queue.createMany(500, "'deadline': '%s'", deadline);
        Wait.untilPast(deadline.minusMillis(25));
        Instant giveUp = deadline.plus(Wait.PATIENCE);
        while (queue.depth() < 500) {
            assertThat(Instant.now()).isBefore(giveUp);
        }
        long nanos = Duration.between(deadline, Instant.now()).toNanos();
        queue.drain(500);
        return nanos;
    }

    private void compare(String what, List<Api> both, int rounds, ToLongFunction<Api> nanosOf) {
        long[][] nanos = new long[2][rounds];
        for (int i = 0; i < 2 * rounds; i++) {
            nanos[i % 2][i / 2] = nanosOf.applyAsLong(both.get(i % 2));
        }
        Arrays.stream(nanos).forEach(Arrays::sort);
        long small = nanos[0][rounds / 2];
        long large = nanos[1][rounds / 2];
        report.append(String.format(Locale.ROOT, " %s %.2f / %.2f ms,", what, small / 1e6, large / 1e6));
        softly.assertThat(large).as(what).isLessThanOrEqualTo(2 * small);
    }

    private static ToLongFunction<Api> timed(Consumer<Api> call) {
        return api -> {
            long began = System.nanoTime();
            call.accept(api);
            return System.nanoTime() - began;
        };
    }

    private static long residentMebibytes(Service service) {
        return Long.parseLong(
                        Child.run("ps", "-o", "rss=", "-p", "" + service.pid()).strip())
                / 1_024;
    }
}
