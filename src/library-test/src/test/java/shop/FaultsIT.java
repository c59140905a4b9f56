package shop;

import static org.assertj.core.api.Assertions.assertThat;
import static shop.Shop.isReplayOf;
import static shop.Shop.keyed;

import io.oncegate.testing.Answer;
import io.oncegate.testing.Api;
import io.oncegate.testing.RedisServer;
import io.oncegate.testing.Service;
import io.oncegate.testing.Together;
import io.oncegate.testing.Wait;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.api.parallel.Isolated;
import shop.Shop.Style;

/** Each fault meets running work of every return type. They run alone, since a start would starve other tests. */
@Isolated
@Execution(ExecutionMode.SAME_THREAD)
class FaultsIT {
    private record Running(Job job, String path, CompletableFuture<Answer> first) {
        Answer retry(Service app) {
            return keyed(app, job).post(path);
        }
    }

    @Test
    void workThatWasKilledIsUnknownAndListedAndRunsOnceResolvedAsNotDone() {
        Service other = Shop.INSTANCES.get(0);
        List<Running> all;
        try (Service app = Shop.start(Shop.REDIS)) {
            all = startWork(app);
            app.kill();
        }
        for (Running work : all) {
            work.job().finish();
            Answer retry =
                    Wait.until(() -> work.retry(other), answer -> !answer.body().contains("in-progress"));
            String claim = retry.isProblem(409, "outcome-unknown").text("claim");
            assertThat(other.api().get("/claims").body()).contains(claim);
            work.job().ran(1);

            other.api().post("/claims/" + claim + "/false").is(204);
            work.retry(other).is(200);
            work.job().ran(2);
        }
    }

    @Test
    void workThatIsRunningAtSigtermEndsAndIsReplayedElsewhere() {
        try (Service app = Shop.start(Shop.REDIS)) {
            List<Running> all = startWork(app);
            app.terminate();
            // With no quarkus.shutdown.timeout, the app closes its connections at once.
            all.forEach(work -> Wait.until("the app is stopping", work.first()::isCompletedExceptionally));
            all.forEach(work -> work.job().finish());
            app.awaitExit();

            for (Running work : all) {
                Answer retry = work.retry(Shop.INSTANCES.get(0)).is(200);
                assertThat(retry.header("Idempotent-Replayed")).isEqualTo("true");
                work.job().ran(1);
            }
            assertThat(app.log()).doesNotContain("ERROR", "unfinished");
        }
    }

    @Test
    void whileTheStoreIsDownNothingStartsAndFinishedWorkIsAnsweredAndStoredLater() {
        try (RedisServer redis = RedisServer.start();
                Service app = Shop.start(redis)) {
            List<Running> all = startWork(app);
            redis.kill();
            all.forEach(work -> work.job().finish());
            all.forEach(work -> work.first().join().is(200));
            for (Style style : Style.values()) {
                Job refused = new Job();
                keyed(app, refused).post(style.path("pay/a")).isProblem(503, "store-unavailable");
                keyed(app, refused).as("token").post(style.path("lock/a")).isProblem(503, "store-unavailable");
                refused.ran(0);
            }

            redis.restart();
            for (Running work : all) {
                isReplayOf(work.first().join(), Wait.until(() -> work.retry(app), answer -> answer.status() == 200));
                work.job().ran(1);
            }
        }
    }

    @Test
    void theSettingsNameTheCallerAndLetARepeatWaitAndThoseOfTheServiceDoNoHarm() {
        Service configured = Service.unconfigured()
                .set("quarkus.redis.hosts", Shop.REDIS.url())
                .set("oncegate.caller", "cookie:session")
                .set("oncegate.idempotency.wait", "60s")
                .env("ONCEGATE_URL", "http://oncegate.example")
                .systemProperty("oncegate.api-key", "key-of-the-service")
                .systemProperty("oncegate.queues.pushed.webhook-url", "http://127.0.0.1:9/hook");
        try (Service app = Shop.launched(configured)) {
            for (Style style : Style.values()) {
                Job job = new Job().hold();
                Api ann = keyed(app, job).with("Cookie", "session=ann; seen=1");
                var first = Together.inBackground(() -> ann.post(style.path("pay/a")));
                job.awaitStart();
                var repeat = Together.inBackground(
                        () -> ann.with("Cookie", "seen=2; session=ann").post(style.path("pay/a")));
                // A waiter marks the claim as watched, which writes it a second time before any renewal.
                Wait.until(
                        "the claim is written again",
                        () -> Shop.REDIS.appendOnlyFile().split(job.id, -1).length > 2);
                job.finish();

                isReplayOf(first.join().is(200), repeat.join());
                ann.with("Cookie", "session=bob").post(style.path("pay/a")).is(200);
                job.ran(2);
            }
        }
    }

    @Test
    void withNoStoreNamedTheAppDoesNotStart() {
        assertThat(Service.unconfigured().refusal()).contains("Oncegate cannot start", "quarkus.redis.hosts");
    }

    @Test
    void eachMisuseStopsTheStartWithALineThatNamesItsMethod() {
        String log = Service.unconfigured()
                .product(Path.of(System.getProperty("misused.path")))
                .set("quarkus.redis.hosts", Shop.REDIS.url())
                .refusal();

        assertThat(log.lines().filter(line -> line.contains("Oncegate cannot start")))
                .satisfiesExactlyInAnyOrder(
                        line -> assertThat(line).contains("Misused.noField(shop.Order)", "no field 'number'"),
                        line -> assertThat(line).contains("Misused.noResolver()", "Misused$NoBean"),
                        line -> assertThat(line).contains("Misused.negative()", "'expire'"),
                        line -> assertThat(line).contains("Misused.onEventLoop()", "event loop"),
                        line -> assertThat(line).contains("Misused$Bean.unreplayable(", "InputStream"));
    }

    private static List<Running> startWork(Service app) {
        List<Running> all = Arrays.stream(Style.values())
                .map(style -> {
                    Job job = new Job().hold();
                    String path = style.path("pay/a");
                    return new Running(
                            job,
                            path,
                            Together.inBackground(() -> keyed(app, job).post(path)));
                })
                .toList();
        all.forEach(work -> work.job().awaitStart());
        return all;
    }
}
