package io.oncegate.gateway;

import io.vertx.core.Future;
import io.vertx.core.MultiMap;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.net.NetSocket;
import io.vertx.core.streams.Pipe;

/** A WebSocket's bytes, passed both ways with back-pressure. Frames are not read, so every extension works. */
final class Tunnel {
    private Tunnel() {}

    /** Completes when both sides are closed. */
    static Future<Void> open(Exchange exchange, MultiMap headers, NetSocket upstream) {
        Pipe<Buffer> down = upstream.pipe();
        exchange.request
                .response()
                .headers()
                .addAll(headers)
                .set(HttpHeaders.CONNECTION, HttpHeaders.UPGRADE)
                .set(HttpHeaders.UPGRADE, HttpHeaders.WEBSOCKET);
        return exchange.request
                .toNetSocket()
                .compose(client -> exchange.loop.endless(
                        Future.join(client.pipeTo(upstream), down.to(client)).<Void>mapEmpty(), client::close))
                .transform(ended -> upstream.close().otherwiseEmpty());
    }
}
