package io.oncegate.api;

import io.vertx.core.MultiMap;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.net.HostAndPort;
import org.jspecify.annotations.Nullable;

/** What a call needs to know of its HTTP request, whether that came through the router or an {@link ExpressLane}. */
interface Incoming {
    HttpMethod method();

    MultiMap headers();

    @Nullable
    String query();

    @Nullable
    HostAndPort authority();

    /** The scheme and address that the client used. */
    String origin();

    boolean isClientGone();

    /** Takes one action, which may also run once the answer is sent. */
    void onHangUp(Runnable action);
}
