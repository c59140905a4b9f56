package io.oncegate.boot;

import static io.oncegate.boot.SettingChecks.wrong;

import io.oncegate.store.Backend;
import io.oncegate.store.BatchingStore;
import io.oncegate.store.Store;
import io.oncegate.store.StoreException;
import io.oncegate.store.embedded.EmbeddedBackend;
import io.vertx.core.Vertx;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.util.Locale;
import org.eclipse.microprofile.config.Config;

/** Chooses the store and opens it. */
class Stores {
    private static final String STORE = "oncegate.store";
    private static final String REDIS_HOSTS = "quarkus.redis.hosts";

    @Produces
    @Singleton
    static Store store(Vertx vertx, Settings settings, Config config, RedisSetup redis) {
        String namespace = settings.namespace().strip();
        if (!namespace.matches("[A-Za-z0-9][A-Za-z0-9._-]{0,63}")) {
            throw wrong(
                    "oncegate.namespace",
                    "must be 1 to 64 letters, digits, dots, _ and -, the first a letter or digit");
        }
        String kind = settings.store()
                .map(name -> name.strip().toLowerCase(Locale.ROOT))
                .orElseGet(() -> inferred(config));
        Backend backend =
                switch (kind) {
                    case "embedded" -> embedded(settings, namespace);
                    case "redis" -> {
                        if (!isSet(config, REDIS_HOSTS)) {
                            throw wrong(STORE, "is redis, so " + REDIS_HOSTS + " must be set");
                        }
                        yield redis.backend(vertx, settings, namespace);
                    }
                    default -> throw wrong(STORE, "must be embedded or redis");
                };
        return new BatchingStore(vertx, backend);
    }

    private static String inferred(Config config) {
        if (isSet(config, REDIS_HOSTS)) {
            return "redis";
        }
        // Falling back to a local file would look like working, with each instance on its own.
        if (isSet(config, "quarkus.datasource.reactive.url")) {
            throw wrong("quarkus.datasource.reactive.url", "is set, but the stores are embedded and redis");
        }
        if (System.getenv("KUBERNETES_SERVICE_HOST") != null) {
            throw wrong(
                    STORE,
                    "is not set, and in Kubernetes each replica would have its own embedded store: set " + REDIS_HOSTS
                            + ", or " + STORE + "=embedded for a single replica");
        }
        return "embedded";
    }

    private static Backend embedded(Settings settings, String namespace) {
        try {
            return EmbeddedBackend.start(settings.dataDir(), namespace);
        } catch (StoreException unusable) {
            throw SettingChecks.stop(String.valueOf(unusable.getMessage()));
        }
    }

    private static boolean isSet(Config config, String name) {
        return config.getOptionalValue(name, String.class).isPresent();
    }
}
