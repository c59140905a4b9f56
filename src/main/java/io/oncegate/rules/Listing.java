package io.oncegate.rules;

import io.oncegate.store.Position;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One page of a list, and where the next starts if there is one. */
public record Listing<T>(List<T> items, @Nullable Position next) {}
