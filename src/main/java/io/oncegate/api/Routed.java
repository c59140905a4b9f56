package io.oncegate.api;

import io.vertx.core.MultiMap;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.net.HostAndPort;
import io.vertx.ext.web.RoutingContext;
import org.jspecify.annotations.Nullable;

/** A request that came through Quarkus's router. */
record Routed(RoutingContext routing) implements Incoming {
    @Override
    public HttpMethod method() {
        return routing.request().method();
    }

    @Override
    public MultiMap headers() {
        return routing.request().headers();
    }

    @Override
    public @Nullable String query() {
        return routing.request().query();
    }

    @Override
    public @Nullable HostAndPort authority() {
        return routing.request().authority();
    }

    @Override
    public String origin() {
        HttpServerRequest request = routing.request();
        HostAndPort used = request.authority();
        if (used == null) {
            return request.scheme() + "://" + request.localAddress();
        }
        return request.scheme() + "://" + used.host() + (used.port() < 0 ? "" : ":" + used.port());
    }

    @Override
    public boolean isClientGone() {
        return routing.response().closed();
    }

    @Override
    public void onHangUp(Runnable action) {
        routing.addEndHandler(ended -> action.run());
    }
}
