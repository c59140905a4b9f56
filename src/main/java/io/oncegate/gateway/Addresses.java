package io.oncegate.gateway;

import io.netty.util.NetUtil;
import io.oncegate.http.retry.RetryPolicy;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.net.SocketAddress;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Arrays;
import java.util.List;
import org.jboss.logging.Logger;

/** The instances that one URL resolves to. The name is looked up again as requests come, off the event loop. */
final class Addresses {
    private static final Logger LOG = Logger.getLogger(Addresses.class);
    private static final long REFRESH_AFTER_MS = 1_000;

    /** After so long a silence an address may be another host's, so requests wait for the look-up. */
    private static final long TRUSTED_FOR_MS = 10_000;

    private final Vertx vertx;
    private final String upstream;
    private final Origin origin;
    private volatile List<Instance> instances = List.of();
    private volatile long refreshAt = Long.MIN_VALUE;
    private volatile long trustedUntil = Long.MIN_VALUE;
    private Future<Void> lookUp = Future.succeededFuture();
    private boolean failing;

    Addresses(Vertx vertx, String upstream, Origin origin) {
        this.vertx = vertx;
        this.upstream = upstream;
        this.origin = origin;
        InetAddress literal = NetUtil.createInetAddressFromIpAddressString(origin.host());
        if (literal != null) {
            instances = List.of(instanceAt(literal));
            refreshAt = Long.MAX_VALUE;
        }
    }

    List<Instance> instances() {
        return instances;
    }

    /** Completes, on any thread, when {@link #instances} may be used. It never fails. */
    Future<Void> refresh(long now) {
        if (now < refreshAt) {
            return Future.succeededFuture();
        }
        Future<Void> running = lookUp();
        return now < trustedUntil && !instances.isEmpty() ? Future.succeededFuture() : running;
    }

    private synchronized Future<Void> lookUp() {
        if (lookUp.isComplete()) {
            Promise<Void> done = Promise.promise();
            lookUp = done.future();
            vertx.executeBlocking(() -> InetAddress.getAllByName(origin.host()), false)
                    .onComplete(found -> {
                        if (found.succeeded()) {
                            adopt(found.result());
                        } else {
                            keepAfter(found.cause());
                        }
                        refreshAt =
                                RetryPolicy.now() + (instances.isEmpty() ? REFRESH_AFTER_MS / 10 : REFRESH_AFTER_MS);
                        trustedUntil = refreshAt + TRUSTED_FOR_MS;
                        done.complete();
                    });
        }
        return lookUp;
    }

    private synchronized void adopt(InetAddress[] found) {
        failing = false;
        instances = Arrays.stream(found).distinct().map(this::instanceAt).toList();
    }

    private synchronized void keepAfter(Throwable failure) {
        if (!failing) {
            failing = true;
            LOG.warnf(
                    "Upstream %s keeps its %d known addresses of %s: %s",
                    upstream, instances.size(), origin.host(), failure.getMessage());
        }
    }

    /** A known instance stays the same object, with its connections and its health. */
    private Instance instanceAt(InetAddress ip) {
        return instances.stream()
                .filter(known -> ip.getHostAddress().equals(known.address.hostAddress()))
                .findFirst()
                .orElseGet(() -> new Instance(
                        upstream, origin, SocketAddress.inetSocketAddress(new InetSocketAddress(ip, origin.port()))));
    }
}
