package io.oncegate.testing;

import java.nio.file.Path;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;

/** The servers that tests start: Debian's from PATH, the others from where {@code scripts/test --full} puts them. */
public enum Program {
    REDIS("redis-server", null),
    REDIS_8("redis-server", "redis-server-8"),
    VALKEY("valkey-server", "valkey-server"),
    MARIADB("mariadbd", null),
    MYSQL_8("mysqld", "mysql-server-8.4"),
    MYSQL_9("mysqld", "mysql-server-9.6");

    private final String name;
    private final String folder;

    Program(String name, String folder) {
        this.name = name;
        this.folder = folder;
    }

    /** Below the ephemeral range, so that no outgoing connection takes the port during a restart. */
    static int anyPort() {
        return ThreadLocalRandom.current().nextInt(20_000, 32_000);
    }

    String path() {
        String cache = Objects.requireNonNullElse(System.getenv("XDG_CACHE_HOME"), System.getenv("HOME") + "/.cache");
        return folder == null
                ? name
                : Path.of(cache, "oncegate", folder, "bin", name).toString();
    }
}
