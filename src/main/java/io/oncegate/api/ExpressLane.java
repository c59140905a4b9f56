package io.oncegate.api;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.ChannelPromise;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseEncoder;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.util.ReferenceCountUtil;
import io.oncegate.http.Answer;
import io.oncegate.http.BodyMemory;
import io.vertx.core.MultiMap;
import io.vertx.core.http.impl.Http1xServerConnection;
import io.vertx.core.impl.ContextInternal;
import io.vertx.core.net.HostAndPort;
import java.util.ArrayDeque;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Takes the hot calls of one connection straight from Netty's decoder, if they are small, plain and come in one piece.
 * All else goes on to Vert.x. Only one of the two has a request at a time, so answers leave in order.
 */
final class ExpressLane extends ChannelDuplexHandler {
    private static final String NAME = "oncegate-express";

    private final ExpressLanes lanes;
    private final ContextInternal context;
    private final ChannelHandlerContext pastEncoder;
    private final @Nullable String host;
    private final @Nullable HostAndPort authority;
    private final String origin;

    // Touched on the connection's event loop alone.
    private final ArrayDeque<Object> pipelined = new ArrayDeque<>(0);
    private @Nullable HttpRequest awaitingBody;
    private @Nullable Call running;
    private int unansweredByVertx = 1;
    private boolean closing;
    private boolean draining;

    private ExpressLane(Http1xServerConnection connection, Routed first, ExpressLanes lanes) {
        this.lanes = lanes;
        this.context = connection.getContext();
        this.pastEncoder = connection.channel().pipeline().context(HttpResponseEncoder.class);
        this.host = first.headers().get(HttpHeaderNames.HOST);
        this.authority = first.authority();
        this.origin = first.origin();
        this.closing = first.headers().contains(HttpHeaderNames.CONNECTION)
                && !"keep-alive".equalsIgnoreCase(first.headers().get(HttpHeaderNames.CONNECTION));
    }

    /** A connection's first request reaches the router before any other is decoded. */
    static void install(Http1xServerConnection connection, Routed request, ExpressLanes lanes) {
        ChannelPipeline pipeline = connection.channel().pipeline();
        if (pipeline.get(NAME) == null && connection.channel().isActive()) {
            pipeline.addBefore(
                    connection.channelHandlerContext().name(), NAME, new ExpressLane(connection, request, lanes));
        }
    }

    @Override
    public void channelRead(ChannelHandlerContext channel, Object message) {
        if (running != null) {
            pipelined.add(message);
            channel.channel().config().setAutoRead(false);
            return;
        }
        HttpRequest head = awaitingBody;
        awaitingBody = null;
        if (head != null) {
            if (message instanceof LastHttpContent body
                    && body.decoderResult().isSuccess()
                    && take(channel, head, body)) {
                body.release();
                return;
            }
            passOn(channel, head);
        } else if (message instanceof HttpRequest request && isFree(channel) && isPlain(request)) {
            awaitingBody = request;
            return;
        }
        passOn(channel, message);
    }

    @Override
    public void write(ChannelHandlerContext channel, Object message, ChannelPromise promise) {
        boolean interim = message instanceof HttpResponse head && head.status().code() < 200;
        if (message instanceof LastHttpContent && !interim) {
            unansweredByVertx--;
        }
        var unused = channel.write(message, promise);
    }

    @Override
    public void channelInactive(ChannelHandlerContext channel) {
        pipelined.forEach(ReferenceCountUtil::release);
        pipelined.clear();
        if (running != null && running.onHangUp != null) {
            running.onHangUp.run();
        }
        channel.fireChannelInactive();
    }

    private boolean isFree(ChannelHandlerContext channel) {
        return unansweredByVertx == 0 && !closing && channel.channel().isWritable();
    }

    private boolean isPlain(HttpRequest request) {
        HttpHeaders headers = request.headers();
        return request.method().equals(HttpMethod.POST)
                && request.protocolVersion().equals(HttpVersion.HTTP_1_1)
                && keepsConnection(request)
                && request.uri().indexOf('?') < 0
                && Objects.equals(host, headers.get(HttpHeaderNames.HOST))
                && !headers.contains(HttpHeaderNames.EXPECT)
                && !headers.contains(HttpHeaderNames.TRANSFER_ENCODING)
                && HttpUtil.getContentLength(request, 0L) <= BodyMemory.FREE;
    }

    private static boolean keepsConnection(HttpRequest request) {
        boolean byDefault = request.protocolVersion().isKeepAliveDefault()
                && !request.headers().contains(HttpHeaderNames.CONNECTION);
        return request.decoderResult().isSuccess() && (byDefault || HttpUtil.isKeepAlive(request));
    }

    private void passOn(ChannelHandlerContext channel, Object message) {
        if (message instanceof HttpRequest request) {
            unansweredByVertx++;
            closing |= !keepsConnection(request);
        }
        channel.fireChannelRead(message);
    }

    private boolean take(ChannelHandlerContext channel, HttpRequest head, LastHttpContent body) {
        Call call = new Call(channel, (MultiMap) head.headers());
        running = call;
        ContextInternal before = context.beginDispatch();
        try {
            if (lanes.serve(call, head.uri(), ByteBufUtil.getBytes(body.content()), call::answer)) {
                return true;
            }
        } finally {
            context.endDispatch(before);
        }
        running = null;
        return false;
    }

    /** Head and body share one buffer and one system call, which Netty's encoder grants only to tiny bodies. */
    private void send(Answer answer) {
        StringBuilder text = new StringBuilder(answer.headers().size() * 96).append("HTTP/1.1 ");
        text.append(answer.status())
                .append(' ')
                .append(HttpResponseStatus.valueOf(answer.status()).reasonPhrase());
        for (Answer.Header header : answer.headers()) {
            text.append("\r\n").append(header.name()).append(": ").append(header.value());
        }
        text.append("\r\ncontent-length: ").append(answer.body().length).append("\r\n\r\n");
        byte[] head = text.toString().getBytes(ISO_8859_1);
        ByteBuf whole = pastEncoder.alloc().ioBuffer(head.length + answer.body().length);
        var unused =
                pastEncoder.writeAndFlush(whole.writeBytes(head).writeBytes(answer.body()), pastEncoder.voidPromise());
    }

    private void readPipelined(ChannelHandlerContext channel) {
        if (draining) {
            return;
        }
        // A call that is refused at once comes back here, and must not go deeper.
        draining = true;
        channel.channel().config().setAutoRead(true);
        while (running == null && !pipelined.isEmpty()) {
            channelRead(channel, pipelined.remove());
        }
        draining = false;
        if (!pipelined.isEmpty()) {
            channel.channel().config().setAutoRead(false);
        }
        // Vert.x flushes only at the end of a read.
        channel.fireChannelReadComplete();
    }

    private final class Call implements Incoming {
        private final ChannelHandlerContext channel;
        private final MultiMap headers;
        private @Nullable Runnable onHangUp;

        Call(ChannelHandlerContext channel, MultiMap headers) {
            this.channel = channel;
            this.headers = headers;
        }

        void answer(Answer answer) {
            if (!channel.executor().inEventLoop()) {
                channel.executor().execute(() -> answer(answer));
                return;
            }
            running = null;
            if (!isClientGone()) {
                send(answer);
            }
            if (!pipelined.isEmpty()) {
                readPipelined(channel);
            }
        }

        @Override
        public io.vertx.core.http.HttpMethod method() {
            return io.vertx.core.http.HttpMethod.POST;
        }

        @Override
        public MultiMap headers() {
            return headers;
        }

        @Override
        public @Nullable String query() {
            return null;
        }

        @Override
        public @Nullable HostAndPort authority() {
            return authority;
        }

        @Override
        public String origin() {
            return origin;
        }

        @Override
        public boolean isClientGone() {
            return !channel.channel().isActive();
        }

        @Override
        public void onHangUp(Runnable action) {
            onHangUp = action;
        }
    }
}
