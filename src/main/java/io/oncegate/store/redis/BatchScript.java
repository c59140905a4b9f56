package io.oncegate.store.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.vertx.core.Future;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.RedisConnection;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;

/** Calls {@code batch.lua}. A batch is sent again only after an error which proves that none of it ran. */
final class BatchScript {
    private static final String SOURCE = source();
    private static final BatchScript NORMAL = new BatchScript("#!lua\nlocal FULL = false\n");

    /** A full Redis must still let records be read, acknowledged and removed, or it could never empty. */
    private static final BatchScript WHEN_FULL = new BatchScript("#!lua flags=allow-oom\nlocal FULL = true\n");

    private final String text;
    private final String sha;

    private BatchScript(String firstLines) {
        text = firstLines + SOURCE;
        try {
            sha = HexFormat.of().formatHex(MessageDigest.getInstance("SHA-1").digest(text.getBytes(UTF_8)));
        } catch (NoSuchAlgorithmException impossible) {
            throw new IllegalStateException(impossible);
        }
    }

    static Future<Response> run(RedisConnection connection, RedisBatch batch) {
        return NORMAL.call(connection, batch)
                .recover(failure -> RedisErrors.is(failure, "OOM")
                        ? WHEN_FULL.call(connection, batch)
                        : Future.failedFuture(failure));
    }

    private Future<Response> call(RedisConnection connection, RedisBatch batch) {
        return connection
                .send(batch.appendTo(Request.cmd(Command.EVALSHA).arg(sha)))
                .recover(failure -> RedisErrors.is(failure, "NOSCRIPT")
                        ? connection.send(
                                batch.appendTo(Request.cmd(Command.EVAL).arg(text)))
                        : Future.failedFuture(failure));
    }

    private static String source() {
        try (InputStream lua = requireNonNull(BatchScript.class.getResourceAsStream("batch.lua"))) {
            return new String(lua.readAllBytes(), UTF_8);
        } catch (IOException unreadable) {
            throw new UncheckedIOException(unreadable);
        }
    }
}
