package io.oncegate.api;

import static org.assertj.core.api.Assertions.assertThat;

import io.oncegate.testing.Answer;
import io.oncegate.testing.Api;
import io.oncegate.testing.EventQueue;
import io.oncegate.testing.WebhookReceiver;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.function.Supplier;

/** What a REST test is given: a running service that is configured as {@link Deployment} says. */
interface Fixture {
    /** A client that sends no API key. */
    Api anonymous();

    WebhookReceiver webhooks();

    /** A client of tenant {@code default}. */
    default Api api() {
        return anonymous().as(Deployment.API_KEY);
    }

    default Api tenant(String name) {
        return anonymous().as(Deployment.keyOf(name));
    }

    default EventQueue freshQueue() {
        return EventQueue.fresh(api());
    }

    default Answer pendingOperation() {
        return freshQueue().create("'timeout': '1h'");
    }

    /** Asserts that the instant in an answer's field lies that long after some moment of the call. */
    default Answer answersWithInstant(String field, Duration ahead, Supplier<Answer> call) {
        Instant before = Instant.now().truncatedTo(ChronoUnit.MILLIS);
        Answer answer = call.get();
        assertThat(answer.instant(field).minus(ahead))
                .isBetween(before, Instant.now().plusMillis(1));
        return answer;
    }
}
