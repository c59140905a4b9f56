package peer;

import com.github.kagkarlsson.scheduler.Scheduler;
import com.github.kagkarlsson.scheduler.SchedulerClient;
import com.github.kagkarlsson.scheduler.task.SchedulableInstance;
import com.github.kagkarlsson.scheduler.task.TaskDescriptor;
import com.github.kagkarlsson.scheduler.task.helper.Tasks;
import com.zaxxer.hikari.HikariDataSource;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.BiConsumer;

/** One-time tasks on MariaDB, where db-scheduler offers only the fetch-and-lock-on-execute strategy. */
final class DbScheduler implements Deadlines {
    private static final TaskDescriptor<String> TASK = TaskDescriptor.of("due", String.class);
    private static final String TABLE = """
            CREATE TABLE IF NOT EXISTS scheduled_tasks (
              task_name VARCHAR(100), task_instance VARCHAR(100), task_data BLOB, version BIGINT NOT NULL,
              execution_time DATETIME(6) NOT NULL, picked BOOLEAN NOT NULL, picked_by VARCHAR(50),
              last_heartbeat DATETIME(6), last_success DATETIME(6), last_failure DATETIME(6),
              consecutive_failures INT,
              PRIMARY KEY (task_name, task_instance), KEY (execution_time), KEY (last_heartbeat))
            """;

    private final HikariDataSource database = new HikariDataSource();
    private final SchedulerClient client;

    DbScheduler(int port) throws SQLException {
        database.setJdbcUrl("jdbc:mariadb://127.0.0.1:" + port
                + "/peer?user=peer&createDatabaseIfNotExist=true&useServerPrepStmts=true&useBulkStmts=true");
        database.setMaximumPoolSize(HANDLER_THREADS + 2);
        database.setTransactionIsolation("TRANSACTION_READ_COMMITTED");
        try (var connection = database.getConnection();
                var statement = connection.createStatement()) {
            statement.execute(TABLE);
        }
        client = SchedulerClient.Builder.create(database).build();
    }

    @Override
    public void schedule(List<Deadline> batch, String payload) {
        client.scheduleBatch(batch.stream()
                .<SchedulableInstance<?>>map(each ->
                        TASK.instance(each.id()).data(payload).scheduledTo(Instant.ofEpochMilli(each.dueMillis()))));
    }

    @Override
    public void consume(BiConsumer<String, String> handler) {
        var task = Tasks.oneTime(TASK)
                .execute((instance, context) -> handler.accept(instance.getId(), instance.getData()));
        Scheduler.create(database, task)
                .threads(HANDLER_THREADS)
                .pollingInterval(Duration.ofMillis(100))
                .pollUsingFetchAndLockOnExecute(0.5, 20)
                .heartbeatInterval(Duration.ofSeconds(1))
                .alwaysPersistTimestampInUTC()
                .build()
                .start();
    }
}
