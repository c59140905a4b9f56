package io.oncegate.gateway;

import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.oncegate.http.retry.IdleConnections;
import io.vertx.core.Future;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.impl.Http1xClientConnection;
import io.vertx.core.impl.ContextInternal;
import io.vertx.core.net.NetSocket;

/** One connection to an instance. It carries one request at a time, and lives on one event loop. */
final class Link {
    final Instance instance;
    long reusableUntil;
    private final Http1xClientConnection connection;
    private boolean closed;

    Link(Instance instance, Http1xClientConnection connection) {
        this.instance = instance;
        this.connection = connection;
        connection.evictionHandler(evicted -> closed = true);
        // The request on it hears of a failure; without a handler Vert.x would also log it.
        connection.exceptionHandler(failure -> {});
        connection.channel().pipeline().addBefore("handler", "interim", new InterimAnswers());
    }

    Future<HttpClientRequest> newRequest(ContextInternal context) {
        return connection.createRequest(context);
    }

    boolean isOpen() {
        return !closed && connection.channel().isActive();
    }

    boolean isQuiet() {
        return IdleConnections.isQuiet(connection.channel());
    }

    /** To be called as the 101 arrives, before any frame behind it is read. */
    NetSocket upgrade() {
        return connection.toNetSocket();
    }

    /** Drops what is unwritten: a polite close would wait for an instance that has stopped reading. */
    void close() {
        closed = true;
        var unused = connection.channelHandlerContext().close();
    }

    /** Vert.x skips a 100, but would take a 102 for the answer and give the real one to the next request. */
    private static final class InterimAnswers extends ChannelInboundHandlerAdapter {
        @Override
        public void channelRead(ChannelHandlerContext context, Object message) {
            if (message instanceof HttpResponse head
                    && head.status().code() > 101
                    && head.status().code() < 200) {
                head.setStatus(HttpResponseStatus.CONTINUE);
            }
            context.fireChannelRead(message);
        }
    }
}
