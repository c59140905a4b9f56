package io.oncegate.api;

import org.jspecify.annotations.Nullable;

/** The setting {@code oncegate.public-url}, with no slash at its end. */
public record PublicUrl(@Nullable String base) {}
