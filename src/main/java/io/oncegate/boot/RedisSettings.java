package io.oncegate.boot;

import io.smallrye.config.WithConverter;
import io.smallrye.config.WithDefault;

/** Everything under {@code oncegate.redis.}. */
public interface RedisSettings {
    @WithDefault("false")
    @WithConverter(StrictBoolean.class)
    boolean allowEviction();
}
