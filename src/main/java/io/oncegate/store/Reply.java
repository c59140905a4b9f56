package io.oncegate.store;

import org.jspecify.annotations.Nullable;

/**
 * The store's answer about one key.
 *
 * @param applied whether a write took place
 * @param current what the key holds now
 */
public record Reply(boolean applied, @Nullable Stored current, long now) {}
