package io.oncegate.store;

import io.oncegate.store.redis.RedisBackend;
import io.oncegate.testing.RedisServer;
import io.vertx.core.Vertx;
import io.vertx.redis.client.RedisOptions;
import org.junit.jupiter.api.AutoClose;

class RedisStoreIT extends StoreContract {
    @AutoClose
    private final RedisServer redis = RedisServer.start();

    @Override
    Store open(Vertx vertx) {
        RedisOptions options = new RedisOptions().setConnectionString(redis.url());
        return new BatchingStore(vertx, new RedisBackend(vertx, options, "contract", false));
    }
}
