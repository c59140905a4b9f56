package io.oncegate.http.retry;

import io.netty.channel.Channel;
import io.netty.channel.nio.AbstractNioChannel;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;

/** The last look at a pooled HTTP/1 connection. Until a request is written to it, that request was never sent. */
public final class IdleConnections {
    private IdleConnections() {}

    /**
     * Asks the socket itself, because a busy event loop learns late that the other side has closed. Anything to read
     * means the same, since no answer is due; the connection must then be closed.
     */
    public static boolean isQuiet(Channel channel) {
        if (!(channel.unsafe() instanceof AbstractNioChannel.NioUnsafe nio
                && nio.ch() instanceof SocketChannel socket)) {
            return channel.isActive();
        }
        try {
            return socket.read(ByteBuffer.allocate(1)) == 0;
        } catch (IOException closed) {
            return false;
        }
    }
}
