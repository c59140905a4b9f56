package io.oncegate.store.redis;

import io.oncegate.store.StoreException;
import io.oncegate.store.StoreException.Kind;
import io.vertx.core.Future;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.RedisConnection;
import io.vertx.redis.client.Request;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jboss.logging.Logger;

/** Refuses a Redis that would break the guarantees. It asks INFO, since hosted servers forbid CONFIG. */
final class RedisInspection {
    private static final Logger LOG = Logger.getLogger(RedisInspection.class);
    private static final int OLDEST_VERSION = 7;

    private final boolean allowEviction;
    private final AtomicBoolean warned = new AtomicBoolean();

    RedisInspection(boolean allowEviction) {
        this.allowEviction = allowEviction;
    }

    Future<RedisConnection> check(RedisConnection connection) {
        return connection.send(Request.cmd(Command.INFO)).map(info -> {
            check(fields(info.toString()));
            return connection;
        });
    }

    private void check(Map<String, String> info) {
        String version = info.getOrDefault("redis_version", "0");
        if (Integer.parseInt(version.split("\\.", -1)[0]) < OLDEST_VERSION) {
            throw new StoreException(
                    Kind.MISCONFIGURED, "quarkus.redis.hosts names Redis " + version + ": Oncegate needs 7 or later");
        }
        String policy = info.getOrDefault("maxmemory_policy", "noeviction");
        if (!allowEviction && !policy.equals("noeviction")) {
            throw new StoreException(
                    Kind.MISCONFIGURED,
                    "Redis may evict keys (maxmemory-policy " + policy + "), and work would then run twice: set it to"
                            + " noeviction, or accept that with oncegate.redis.allow-eviction=true");
        }
        if ("0".equals(info.get("aof_enabled")) && !warned.getAndSet(true)) {
            LOG.warn("Redis has no append-only file, so a crash forgets recent writes and work may run twice:"
                    + " set appendonly yes and appendfsync always");
        }
    }

    private static Map<String, String> fields(String info) {
        Map<String, String> fields = new HashMap<>();
        info.lines()
                .map(line -> line.split(":", 2))
                .filter(field -> field.length == 2)
                .forEach(field -> fields.put(field[0], field[1]));
        return fields;
    }
}
