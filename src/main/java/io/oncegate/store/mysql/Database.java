package io.oncegate.store.mysql;

import io.oncegate.store.StoreException;
import io.oncegate.store.StoreException.Kind;
import io.vertx.core.Future;
import io.vertx.mysqlclient.MySQLException;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.RowSet;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jboss.logging.Logger;

/** What is known of the server once it is checked and has the tables. */
record Database(boolean isMariaDb, boolean hasBinaryLog, long maxMessageBytes) {
    private static final Logger LOG = Logger.getLogger(Database.class);
    private static final int FORMAT = 1;
    private static final int NO_SUCH_TABLE = 1146;

    private static final String INSPECT = "SELECT VERSION(), @@log_bin, @@max_allowed_packet,"
            + " @@innodb_flush_log_at_trx_commit IN (1, 3) AND (@@log_bin = 0 OR @@sync_binlog = 1),"
            + " (SELECT MAX(version) FROM oncegate_format); COMMIT";

    /** Binary columns, so that no collation confuses two keys. {@link Sql#write} explains the last four. */
    private static final String CREATE = """
            CREATE TABLE IF NOT EXISTS oncegate_records (
              namespace VARBINARY(64) NOT NULL,
              id VARBINARY(64) NOT NULL,
              version BIGINT NOT NULL,
              place VARBINARY(160) NOT NULL,
              due BIGINT NOT NULL,
              written_at BIGINT NOT NULL,
              size INT NOT NULL,
              head VARBINARY(2048) NOT NULL,
              tail LONGBLOB NOT NULL,
              stamp BIGINT NOT NULL,
              if_version BIGINT,
              then_place VARBINARY(160),
              then_due BIGINT,
              PRIMARY KEY (namespace, id),
              KEY by_place (namespace, place, due, id)
            ) ENGINE = InnoDB ROW_FORMAT = DYNAMIC;
            CREATE TABLE IF NOT EXISTS oncegate_format (
              version INT NOT NULL PRIMARY KEY,
              stamp BIGINT NOT NULL
            ) ENGINE = InnoDB;
            INSERT IGNORE INTO oncegate_format VALUES (1, 0);
            COMMIT""";

    /** Creates the tables only if they are missing, so that a user who may not create any can still be given them. */
    static Future<Database> inspect(Connections.Hold hold, AtomicBoolean warned) {
        return hold.send(INSPECT)
                .map(Database::onlyRow)
                .transform(found -> isBlank(found.result(), found.cause())
                        ? hold.send(CREATE)
                                .compose(created -> hold.send(INSPECT).map(Database::onlyRow))
                        : found.succeeded()
                                ? Future.succeededFuture(found.result())
                                : Future.failedFuture(found.cause()))
                .map(row -> from(row, warned));
    }

    /** Tells the faults of the set-up from those that may pass. */
    static Throwable whileConnecting(Throwable failure) {
        String advice =
                switch (errorCode(failure)) {
                    case 1045, 1698 -> "check quarkus.datasource.username and quarkus.datasource.password";
                    case 1044, 1046, 1049 -> "quarkus.datasource.reactive.url must name a database of this user";
                    case 1142 -> "grant CREATE, SELECT, INSERT, UPDATE and DELETE on the database";
                    case 3159 -> "set quarkus.datasource.reactive.mysql.ssl-mode";
                    default -> null;
                };
        return advice == null
                ? failure
                : new StoreException(Kind.MISCONFIGURED, "MySQL refuses (" + failure.getMessage() + "): " + advice);
    }

    /** The server's number for the error, or 0 if it did not come from the server. */
    static int errorCode(Throwable failure) {
        return failure instanceof MySQLException error ? error.getErrorCode() : 0;
    }

    private static boolean isBlank(Row row, Throwable failure) {
        return row == null ? errorCode(failure) == NO_SUCH_TABLE : row.getValue(4) == null;
    }

    private static Row onlyRow(RowSet<Row> rows) {
        return rows.iterator().next();
    }

    private static Database from(Row row, AtomicBoolean warned) {
        if (row.getInteger(4) != FORMAT) {
            throw StoreException.newerFormat("The store in MySQL", row.getInteger(4), FORMAT);
        }
        if (row.getInteger(3) == 0 && !warned.getAndSet(true)) {
            LOG.warn("MySQL does not sync each commit, so a crash forgets recent writes and work may run twice:"
                    + " set innodb_flush_log_at_trx_commit=1 and sync_binlog=1");
        }
        return new Database(row.getString(0).contains("MariaDB"), row.getInteger(1) != 0, row.getLong(2));
    }
}
