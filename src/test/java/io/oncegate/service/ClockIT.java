package io.oncegate.service;

import static io.oncegate.testing.EventQueue.path;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.oncegate.testing.Answer;
import io.oncegate.testing.Api;
import io.oncegate.testing.EventQueue;
import io.oncegate.testing.Service;
import io.oncegate.testing.StoreUnderTest;
import io.oncegate.testing.Stores.OnEveryServer;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.regex.Pattern;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** The store's clock decides, whatever an instance's says. */
@Execution(ExecutionMode.CONCURRENT)
class ClockIT {
    private static final Pattern LOGGED_TIME = Pattern.compile("(?m)^(\\S+Z) .*Listening on");

    @OnEveryServer
    void anInstanceTwoMinutesAheadIsNeverEarly(StoreUnderTest.Server store) {
        keepsTheStoresTime(store, Duration.ofMinutes(2));
    }

    @OnEveryServer
    void anInstanceTwoMinutesBehindIsNotLate(StoreUnderTest.Server store) {
        keepsTheStoresTime(store, Duration.ofMinutes(-2));
    }

    private static void keepsTheStoresTime(StoreUnderTest store, Duration offset) {
        Instant launched = Instant.now();
        try (var service = Service.on(store)
                .clockOffBy(offset)
                .env("TZ", "UTC")
                .set("quarkus.log.console.format", "%d{yyyy-MM-dd'T'HH:mm:ss.SSSX} %s%e%n")
                .start()) {
            assertThat(timeOfStart(service).minus(offset))
                    .as("the wrong clock, corrected")
                    .isBetween(launched, Instant.now());
            Api api = service.api();
            EventQueue queue = EventQueue.fresh(api);
            api.post("/v1/locks/form", "{'expire': '100s'}").is(201);
            api.post("/v1/claims/payment", "{'lease': '100s'}").is(201);
            Answer distant = queue.create("'deadline': '%s'", Instant.now().plusSeconds(100));
            Instant asked = Instant.now().truncatedTo(ChronoUnit.MILLIS);
            Answer near = queue.create("'timeout': '1s'");
            assertThat(near.instant("createdAt")).isBetween(asked, Instant.now());

            JsonNode event = queue.next();

            assertThat(Instant.now())
                    .isBetween(
                            near.instant("deadline"), near.instant("deadline").plusSeconds(30));
            assertThat(event.at("/operation/id").asText()).isEqualTo(near.text("id"));
            api.get(path(distant)).has("{'state': 'pending'}");
            api.post("/v1/locks/form").isProblem(409, "duplicate-submit");
            api.post("/v1/claims/payment").isProblem(409, "in-progress");
        }
    }

    private static Instant timeOfStart(Service service) {
        var line = LOGGED_TIME.matcher(service.log());
        assertThat(line.find()).as(service.log()).isTrue();
        return Instant.parse(line.group(1));
    }
}
