package io.oncegate.testing;

import java.util.List;
import java.util.Map;

/** One Redis as the store. */
public final class RedisUnderTest implements StoreUnderTest.Server {
    private static final String PREFIX = "oncegate:{0}:";

    private final RedisServer server = RedisServer.start();

    public RedisServer server() {
        return server;
    }

    @Override
    public int port() {
        return server.port();
    }

    @Override
    public Map<String, String> settings() {
        return settingsVia(port());
    }

    @Override
    public Map<String, String> settingsVia(int port) {
        return Map.of("quarkus.redis.hosts", "redis://127.0.0.1:" + port);
    }

    @Override
    public void fill(Service user) {
        server.call("CONFIG", "SET", "maxmemory", "1");
    }

    @Override
    public void makeRoom(Service user) {
        server.call("CONFIG", "SET", "maxmemory", "0");
    }

    @Override
    public String contents() {
        return server.appendOnlyFile();
    }

    @Override
    public List<String> leftovers() {
        return server.keys().stream()
                .filter(key -> !key.equals(PREFIX + "format"))
                .filter(key -> !key.startsWith(PREFIX + "q") && !key.startsWith(PREFIX + "#queues:"))
                .toList();
    }

    @Override
    public void setFormat(int version) {
        server.call("SET", PREFIX + "format", String.valueOf(version));
    }

    @Override
    public void pause() {
        server.pause();
    }

    @Override
    public void resume() {
        server.resume();
    }

    @Override
    public void kill() {
        server.kill();
    }

    @Override
    public void restart() {
        server.restart();
    }

    @Override
    public void close() {
        server.close();
    }

    @Override
    public String toString() {
        return "redis";
    }
}
