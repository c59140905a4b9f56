package io.oncegate.testing;

import io.vertx.redis.client.RedisClientType;
import java.util.List;

/** A primary, its replica and three sentinels. */
public final class SentinelUnderTest extends RedisNodes {
    private static final String NAME = "mymaster";

    private final List<RedisServer> sentinels = Together.run(3, i -> RedisServer.start("--sentinel"));

    private SentinelUnderTest(List<String> options, int downAfterMillis) {
        super(RedisClientType.SENTINEL, Together.run(2, i -> RedisServer.start(Program.REDIS, options)));
        nodes().get(1).follow(nodes().get(0));
        for (RedisServer sentinel : sentinels) {
            // By default a sentinel looks around every ten seconds, and takes as long to bring a node back in.
            sentinel.call("SENTINEL", "DEBUG", "info-period", "200", "publish-period", "200", "ping-period", "200");
            sentinel.call(
                    "SENTINEL",
                    "MONITOR",
                    NAME,
                    "127.0.0.1",
                    "" + nodes().get(0).port(),
                    "2");
            sentinel.call("SENTINEL", "SET", NAME, "down-after-milliseconds", "" + downAfterMillis);
            sentinel.call("SENTINEL", "SET", NAME, "failover-timeout", "2000");
        }
        awaitHealth();
    }

    /** One that a loaded machine does not make fail over. */
    public static SentinelUnderTest steady() {
        return new SentinelUnderTest(List.of(), 600_000);
    }

    public static SentinelUnderTest failingOver() {
        return new SentinelUnderTest(RedisServer.DURABLE, 1_000);
    }

    @Override
    public List<RedisServer> entrances() {
        return sentinels;
    }

    @Override
    public RedisServer primaryOf(String key) {
        return primaryFor(sentinels.get(sentinels.size() - 1));
    }

    @Override
    public void awaitHealth() {
        Wait.until("the sentinels agree on a primary with a replica", () -> {
            RedisServer primary = primaryOf("");
            return nodes().get(1 - nodes().indexOf(primary)).isOnlineReplicaOf(primary)
                    && sentinels.stream()
                            .allMatch(sentinel -> sentinel.tells(
                                    "status=ok,address=127.0.0.1:" + primary.port() + ",slaves=1,sentinels=3"));
        });
    }

    @Override
    public void close() {
        sentinels.forEach(RedisServer::close);
        super.close();
    }

    @Override
    public String toString() {
        return "sentinel";
    }

    private RedisServer primaryFor(RedisServer sentinel) {
        Object port = ((List<?>) sentinel.call("SENTINEL", "GET-MASTER-ADDR-BY-NAME", NAME)).get(1);
        return nodes().get(port.equals(String.valueOf(nodes().get(0).port())) ? 0 : 1);
    }
}
