package io.oncegate.boot;

import static java.util.Objects.requireNonNull;

import io.oncegate.store.Backend;
import io.oncegate.store.redis.RedisBackend;
import io.quarkus.redis.client.RedisOptionsCustomizer;
import io.quarkus.redis.runtime.client.config.RedisConfig;
import io.vertx.core.Vertx;
import io.vertx.redis.client.Redis;
import io.vertx.redis.client.RedisClientType;
import io.vertx.redis.client.RedisOptions;
import jakarta.enterprise.inject.Instance;
import jakarta.inject.Singleton;
import org.jspecify.annotations.Nullable;

/** Takes the options that Quarkus makes of {@code quarkus.redis.*}, since the store holds connections of its own. */
@Singleton
class RedisSetup implements RedisOptionsCustomizer {
    private final Instance<Redis> defaultClient;
    private volatile @Nullable RedisOptions options;

    RedisSetup(Instance<Redis> defaultClient) {
        this.defaultClient = defaultClient;
    }

    @Override
    public void customize(String clientName, RedisOptions made) {
        if (RedisConfig.isDefaultClient(clientName)) {
            options = made;
        }
    }

    Backend backend(Vertx vertx, Settings settings, String namespace) {
        // Any call on the bean makes Quarkus build the client, and so its options.
        var unused = defaultClient.get().toString();
        RedisOptions own = new RedisOptions(requireNonNull(options));
        if (own.getType() != RedisClientType.STANDALONE) {
            throw SettingChecks.wrong("quarkus.redis.client-type", "must be standalone");
        }
        return new RedisBackend(vertx, own, namespace, settings.redis().allowEviction());
    }
}
