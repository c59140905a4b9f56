package io.oncegate.store.redis;

import io.oncegate.store.Backend;
import io.oncegate.store.Command;
import io.oncegate.store.StoreException;
import io.oncegate.store.StoreException.Kind;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.redis.client.Redis;
import io.vertx.redis.client.RedisConnection;
import io.vertx.redis.client.RedisOptions;
import java.util.List;

/** One Redis server. A batch is one script call, so it is atomic and has one time. */
public final class RedisBackend implements Backend {
    private final Vertx vertx;
    private final RedisOptions options;
    private final String prefix;
    private final RedisInspection inspection;

    public RedisBackend(Vertx vertx, RedisOptions options, String namespace, boolean allowEviction) {
        this.vertx = vertx;
        this.options = options;
        // The hash tag is the shard's number: all keys of a script call are then in one slot.
        this.prefix = namespace + ":{0}:";
        this.inspection = new RedisInspection(allowEviction);
    }

    @Override
    public Link open() {
        return new RedisLink();
    }

    @Override
    public void close() {}

    /** Has a client of its own: closing the client is the only way to be rid of a connection that hangs. */
    private final class RedisLink implements Link {
        private final Redis client = Redis.createClient(vertx, options);
        private final Future<RedisConnection> connection = connect();
        private volatile boolean ended;

        private Future<RedisConnection> connect() {
            return client.connect()
                    .compose(opened -> {
                        // Servers close idle connections; the next batch must not be the one to find out.
                        opened.exceptionHandler(ignored -> ended = true).endHandler(ignored -> ended = true);
                        return inspection.check(opened);
                    })
                    .recover(failure -> Future.failedFuture(explained(failure)));
        }

        @Override
        public Future<?> ready() {
            return connection;
        }

        @Override
        public boolean isBroken() {
            return ended;
        }

        @Override
        public Future<Integer> run(List<Command<?>> commands) {
            RedisBatch batch = new RedisBatch(prefix, commands);
            return BatchScript.run(connection.result(), batch).map(batch::answerFrom);
        }

        @Override
        public void close() {
            client.close();
        }
    }

    private static Throwable explained(Throwable failure) {
        return BatchScript.isError(failure, "WRONGPASS") || BatchScript.isError(failure, "NOAUTH")
                ? new StoreException(
                        Kind.MISCONFIGURED,
                        "Redis refuses the user or password: check quarkus.redis.hosts and quarkus.redis.password")
                : failure;
    }
}
