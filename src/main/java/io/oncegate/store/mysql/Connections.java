package io.oncegate.store.mysql;

import io.vertx.core.Future;
import io.vertx.sqlclient.Pool;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.RowSet;
import io.vertx.sqlclient.SqlConnection;
import io.vertx.sqlclient.impl.SocketConnectionBase;
import io.vertx.sqlclient.impl.SqlConnectionInternal;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Borrows from the datasource's pool, which an app may share: for one message at a time, changing no session setting. */
final class Connections {
    private static final long STUCK_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** Connecting to a host that is gone holds a place in the pool for a minute, and the pool has 20. */
    private static final long PAUSE_WHILE_STUCK_NANOS = TimeUnit.SECONDS.toNanos(4);

    private final Pool pool;
    private int pending;
    private long lastProgress;
    private long lastAttempt;

    Connections(Pool pool) {
        this.pool = pool;
    }

    private Future<SqlConnection> borrow() {
        return mayAttempt()
                ? pool.getConnection().andThen(result -> ended(result.succeeded()))
                : Future.failedFuture("MySQL gives no connection");
    }

    private synchronized boolean mayAttempt() {
        long now = System.nanoTime();
        if (pending == 0) {
            lastProgress = now;
        } else if (now - lastProgress > STUCK_NANOS && now - lastAttempt < PAUSE_WHILE_STUCK_NANOS) {
            return false;
        }
        pending++;
        lastAttempt = now;
        return true;
    }

    private synchronized void ended(boolean connected) {
        pending--;
        if (connected) {
            lastProgress = System.nanoTime();
        }
    }

    /** One user's hold on a connection. Touched on that user's event loop alone. */
    final class Hold {
        private @Nullable SqlConnection connection;
        private boolean abandoned;

        Future<?> take() {
            if (connection != null) {
                return Future.succeededFuture();
            }
            return borrow().compose(borrowed -> {
                if (abandoned) {
                    borrowed.close();
                    return Future.failedFuture("given up");
                }
                connection = borrowed;
                return Future.succeededFuture();
            });
        }

        /** Sends statements as one message, and returns the first of their results. */
        Future<RowSet<Row>> send(String statements) {
            return connection == null
                    ? Future.failedFuture("given up")
                    : connection.query(statements).execute();
        }

        void giveBack() {
            if (connection != null) {
                connection.close();
                connection = null;
            }
        }

        /** Closes the socket, which rolls back what is open. The client's own close would wait for a hung server. */
        void abandon() {
            abandoned = true;
            SqlConnection held = connection;
            connection = null;
            if (held != null) {
                var socket = (SocketConnectionBase)
                        ((SqlConnectionInternal) held).unwrap().unwrap();
                // From the head of the pipeline, since Vert.x's own handler first waits for unsent bytes to leave.
                socket.socket()
                        .channelHandlerContext()
                        .pipeline()
                        .firstContext()
                        .close()
                        .addListener(closed -> held.close());
            }
        }
    }
}
