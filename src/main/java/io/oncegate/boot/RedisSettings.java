package io.oncegate.boot;

import io.smallrye.config.WithConverter;
import io.smallrye.config.WithDefault;
import java.util.Optional;

/** Everything under {@code oncegate.redis.}; docs/stores.md explains each. */
public interface RedisSettings {
    Optional<Integer> replicas();

    Optional<Integer> shards();

    @WithDefault("false")
    @WithConverter(StrictBoolean.class)
    boolean allowEviction();
}
