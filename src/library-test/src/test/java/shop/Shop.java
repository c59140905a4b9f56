package shop;

import static org.assertj.core.api.Assertions.assertThat;

import io.oncegate.testing.Answer;
import io.oncegate.testing.Api;
import io.oncegate.testing.RedisServer;
import io.oncegate.testing.Service;
import io.oncegate.testing.Together;
import java.util.Base64;
import java.util.List;
import java.util.Locale;

/** Two instances of the packaged app on one Redis, which all tests share that stop neither. */
final class Shop {
    static final RedisServer REDIS = RedisServer.start();
    static final List<Service> INSTANCES = List.of(start(REDIS), start(REDIS));

    /** The return type of the guarded methods. */
    enum Style {
        BLOCKING,
        UNI,
        STAGE;

        String path(String rest) {
            return "/" + this + "/" + rest;
        }

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    private Shop() {}

    static Service start(RedisServer redis) {
        return launched(Service.unconfigured().set("quarkus.redis.hosts", redis.url()));
    }

    static Service launched(Service app) {
        assertThat(app.launch()).withFailMessage(app::log).isTrue();
        return app;
    }

    /** A client with no credentials and no key. */
    static Api nobody(int instance, Job job) {
        return INSTANCES.get(instance).api().with("X-Job", job.url());
    }

    /** A caller that no other test has. */
    static Api caller(int instance, Job job) {
        return nobody(instance, job).with("token", "secret-" + job.id);
    }

    static Api keyed(int instance, Job job) {
        return keyed(INSTANCES.get(instance), job);
    }

    static Api keyed(Service app, Job job) {
        return app.api().with("X-Job", job.url()).with("Idempotency-Key", job.id);
    }

    static Api signedIn(Api api, String user, String password) {
        return api.with("Authorization", "Basic " + Base64.getEncoder().encodeToString((user + ":" + password).getBytes()));
    }

    static void isReplayOf(Answer first, Answer repeat) {
        repeat.is(first.status());
        assertThat(repeat.header("Idempotent-Replayed")).isEqualTo("true");
        assertThat(first.header("Idempotent-Replayed")).isNull();
        assertThat(repeat.body()).isEqualTo(first.body());
    }
}
