package io.oncegate.intercept;

import io.oncegate.Idempotent;
import io.oncegate.KeyResolver;

/** Where an {@link Idempotent} method's key comes from. */
enum KeySource {
    HEADER,
    ARGUMENTS,
    CALLER_AND_ARGUMENTS,
    FIELD,
    RESOLVER;

    static KeySource of(Idempotent annotation) {
        Class<? extends KeyResolver> resolver = annotation.keyResolver();
        if (resolver == KeyResolver.Header.class) {
            return annotation.key().isEmpty() ? HEADER : FIELD;
        }
        if (resolver == KeyResolver.Arguments.class) {
            return ARGUMENTS;
        }
        if (resolver == KeyResolver.CallerAndArguments.class) {
            return CALLER_AND_ARGUMENTS;
        }
        return resolver == KeyResolver.Field.class ? FIELD : RESOLVER;
    }
}
