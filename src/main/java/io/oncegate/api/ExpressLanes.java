package io.oncegate.api;

import io.oncegate.http.Answer;
import io.oncegate.http.Problems;
import io.oncegate.rules.Errands;
import io.quarkus.runtime.ShutdownDelayInitiatedEvent;
import io.quarkus.vertx.http.runtime.VertxHttpConfig;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.impl.Http1xServerConnection;
import io.vertx.ext.web.RoutingContext;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import jakarta.interceptor.Interceptor;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;

/** Gives each connection an {@link ExpressLane}, and serves what comes through one. */
@Singleton
class ExpressLanes {
    /** No call waits any more by then, and the store answers within two seconds. */
    private static final Duration DRAIN = Duration.ofSeconds(5);

    private final ApiKeys keys;
    private final PublicUrl publicUrl;
    private final HotCalls calls;
    private final Errands running;
    private volatile boolean open;

    ExpressLanes(Vertx vertx, VertxHttpConfig http, ApiKeys keys, PublicUrl publicUrl, HotCalls calls) {
        this.keys = keys;
        this.publicUrl = publicUrl;
        this.calls = calls;
        this.running = new Errands(vertx);
        // These are all that Quarkus can be told to do ahead of the front, and a lane would skip them.
        this.open = !http.accessLog().enabled()
                && !http.proxy().proxyAddressForwarding()
                && http.header().isEmpty()
                && http.filter().isEmpty();
    }

    /** To be called for every request that reaches the router, before anything else is done with it. */
    void equip(RoutingContext routing) {
        if (open && routing.request().connection() instanceof Http1xServerConnection connection) {
            ExpressLane.install(connection, new Routed(routing), this);
        }
    }

    /** Returns false, having done nothing, unless the request is a hot call. */
    boolean serve(Incoming post, String path, byte[] body, Consumer<Answer> out) {
        List<String> segments = ApiRequest.segmentsOf(path);
        Function<ApiRequest, Future<Answer>> call = open ? calls.find(HttpMethod.POST, segments) : null;
        if (call == null) {
            return false;
        }
        ApiRequest request;
        try {
            request = new ApiRequest(post, keys.authenticate(post), ApiRequest.decode(segments), body, publicUrl);
        } catch (RuntimeException refused) {
            out.accept(Problems.answer(refused));
            return true;
        }
        running.begin();
        request.answerWith(call, answer -> {
            out.accept(answer);
            running.end();
        });
        return true;
    }

    /** Quarkus waits only for the requests that it has seen, and sees all from here on. Waits have been ended. */
    void drain(@Observes @Priority(Interceptor.Priority.PLATFORM_AFTER) ShutdownDelayInitiatedEvent event)
            throws InterruptedException {
        open = false;
        running.drain(DRAIN);
    }
}
