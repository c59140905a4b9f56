package io.oncegate.store.redis;

import static io.oncegate.store.redis.RedisErrors.misconfigured;

import io.oncegate.store.Backend;
import io.vertx.core.Future;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.RedisClientType;
import io.vertx.redis.client.RedisConnection;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jboss.logging.Logger;

/** Refuses a Redis that would break the guarantees. It asks INFO, since hosted servers forbid CONFIG. */
final class RedisInspection {
    private static final Logger LOG = Logger.getLogger(RedisInspection.class);
    private static final int OLDEST_VERSION = 7;

    /** Redis checks a script's commands only as it meets them, and undoes nothing when it refuses one. */
    private static final String FIRST_FORBIDDEN = """
            local key = ARGV[1]
            for _, call in ipairs({
              {'GET', key}, {'MGET', key}, {'SET', key, 1}, {'DEL', key}, {'TIME'}, {'ZADD', key, 1, 1}, {'ZREM', key, 1},
              {'ZCARD', key}, {'ZCOUNT', key, 1, 1}, {'ZRANK', key, 1}, {'ZRANGE', key, 1, 1}, {'EVALSHA', 1, 0}
            }) do
              if not redis.acl_check_cmd(unpack(call)) then return call[1] end
            end""";

    private final RedisClientType type;
    private final RedisBackend.Terms terms;
    private final AtomicBoolean warnedOfLog = new AtomicBoolean();
    private final AtomicBoolean warnedOfReplicas = new AtomicBoolean();

    RedisInspection(RedisClientType type, RedisBackend.Terms terms) {
        this.type = type;
        this.terms = terms;
    }

    Future<Replicas> checkServer(RedisConnection connection) {
        return connection.send(Request.cmd(Command.INFO)).map(info -> check(fields(info)));
    }

    static Future<?> checkRights(RedisConnection connection, Shard shard) {
        return connection
                .send(Request.cmd(Command.EVAL).arg(FIRST_FORBIDDEN).arg(0).arg(shard.prefix() + "#"))
                .compose(forbidden -> forbidden == null
                        ? Future.succeededFuture()
                        : Future.failedFuture(misconfigured("The Redis user needs more rights: it may not run "
                                + forbidden + " on " + shard.prefix() + "*")));
    }

    static Map<String, String> fields(Response info) {
        Map<String, String> fields = new HashMap<>();
        info.toString()
                .lines()
                .map(line -> line.split(":", 2))
                .filter(field -> field.length == 2)
                .forEach(field -> fields.put(field[0], field[1]));
        return fields;
    }

    private Replicas check(Map<String, String> info) {
        String version = info.getOrDefault("redis_version", "0");
        if (Integer.parseInt(version.split("\\.", -1)[0]) < OLDEST_VERSION) {
            throw misconfigured("quarkus.redis.hosts names Redis " + version + ": Oncegate needs 7 or later");
        }
        String mode = info.getOrDefault("redis_mode", info.getOrDefault("server_mode", "standalone"));
        if (mode.equals("sentinel") || (mode.equals("cluster") && type != RedisClientType.CLUSTER)) {
            throw misconfigured(
                    "quarkus.redis.hosts names a Redis in " + mode + " mode: set quarkus.redis.client-type=" + mode);
        }
        String policy = info.getOrDefault("maxmemory_policy", "noeviction");
        if (!terms.allowEviction() && !policy.equals("noeviction")) {
            throw misconfigured("Redis may evict keys (maxmemory-policy " + policy + "), and work would then run twice:"
                    + " set it to noeviction, or accept that with oncegate.redis.allow-eviction=true");
        }
        if ("slave".equals(info.get("role"))) {
            throw new Backend.TryAgain("the Redis that should be the primary is a replica");
        }
        if ("0".equals(info.get("aof_enabled")) && !warnedOfLog.getAndSet(true)) {
            LOG.warn("Redis has no append-only file, so a crash forgets recent writes and work may run twice:"
                    + " set appendonly yes and appendfsync always");
        }
        return replicas(info);
    }

    private Replicas replicas(Map<String, String> info) {
        int online = (int) info.entrySet().stream()
                .filter(field ->
                        field.getKey().startsWith("slave") && field.getValue().contains("state=online"))
                .count();
        Integer set = terms.replicas();
        if (set != null) {
            return new Replicas(set, true, online);
        }
        if (online > 1 && !warnedOfReplicas.getAndSet(true)) {
            LOG.warnf(
                    "Redis has %d replicas and a write waits for one, so promoting another can lose it:"
                            + " set oncegate.redis.replicas",
                    online);
        }
        return new Replicas(online > 0 || type == RedisClientType.SENTINEL ? 1 : 0, false, online);
    }
}
