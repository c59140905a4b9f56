package io.oncegate.store.redis;

import io.oncegate.store.StoreException;
import io.oncegate.store.StoreException.Kind;
import io.vertx.redis.client.Response;

/** Reads Redis's error replies. */
final class RedisErrors {
    private RedisErrors() {}

    /** Whether Redis turned the call away with one of these codes. An error from within a script proves nothing. */
    static boolean is(Throwable failure, String... codes) {
        String message = String.valueOf(failure.getMessage());
        if (failure instanceof Response && !message.contains("user_script")) {
            for (String code : codes) {
                if (message.startsWith(code + " ")) {
                    return true;
                }
            }
        }
        return false;
    }

    /** What follows the code. */
    static String detail(Throwable error) {
        String message = String.valueOf(error.getMessage());
        return message.substring(message.indexOf(' ') + 1);
    }

    /** Tells the faults of the set-up from those that may pass. */
    static Throwable whileConnecting(Throwable failure) {
        if (is(failure, "WRONGPASS", "NOAUTH")) {
            return misconfigured(
                    "Redis refuses the user or password: check quarkus.redis.hosts and quarkus.redis.password");
        }
        if (is(failure, "NOPERM")) {
            return misconfigured("The Redis user needs more rights: " + detail(failure));
        }
        if (is(failure, "ERR This instance has cluster support", "ERR unknown command")) {
            return misconfigured("Redis is not what quarkus.redis.client-type says: " + detail(failure));
        }
        return failure;
    }

    static StoreException misconfigured(String message) {
        return new StoreException(Kind.MISCONFIGURED, message);
    }
}
