package io.oncegate.testing;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The stores that tests run on. {@code -Dstores=} names others than a test's usual ones, or {@code all}. */
public final class Stores {
    private static final List<String> ALL =
            List.of("embedded", "redis", "redis_8", "valkey", "sentinel", "cluster", "mariadb", "mysql_8", "mysql_9");

    private Stores() {}

    public static StoreUnderTest start(String name) {
        return switch (name) {
            case "embedded" -> new EmbeddedUnderTest();
            case "redis" -> new RedisUnderTest();
            case "redis_8" -> new RedisUnderTest(Program.REDIS_8, List.of());
            case "valkey" -> new RedisUnderTest(Program.VALKEY, List.of());
            case "sentinel" -> SentinelUnderTest.steady();
            case "cluster" -> ClusterUnderTest.steady();
            case "mariadb" -> new MySqlUnderTest(Program.MARIADB);
            case "mysql_8" -> new MySqlUnderTest(Program.MYSQL_8);
            case "mysql_9" -> new MySqlUnderTest(Program.MYSQL_9);
            default -> throw new IllegalArgumentException(name + " is none of the stores " + ALL);
        };
    }

    /** The names of the stores that this run is for. */
    public static Stream<String> chosenOr(String... usual) {
        String chosen = System.getProperty("stores");
        return chosen == null
                ? Stream.of(usual)
                : chosen.equals("all") ? ALL.stream() : Stream.of(chosen.split(",", -1));
    }

    public static Stream<StoreUnderTest> all() {
        return names().map(Stores::start);
    }

    public static Stream<StoreUnderTest.Server> servers() {
        return names().filter(name -> !name.equals("embedded")).map(name -> (StoreUnderTest.Server) start(name));
    }

    static Stream<StoreUnderTest> singleServers() {
        return names().filter(
                        name -> !List.of("embedded", "sentinel", "cluster").contains(name))
                .map(Stores::start);
    }

    private static Stream<String> names() {
        return chosenOr("embedded", "redis");
    }

    /** Runs a test once for each store, which is its {@link StoreUnderTest} parameter. JUnit closes it. */
    @Target(ElementType.METHOD)
    @Retention(RetentionPolicy.RUNTIME)
    @ParameterizedTest(name = "{0}")
    @MethodSource("io.oncegate.testing.Stores#all")
    public @interface OnEveryStore {}

    /** Runs a test once for each {@link StoreUnderTest.Server}. */
    @Target(ElementType.METHOD)
    @Retention(RetentionPolicy.RUNTIME)
    @ParameterizedTest(name = "{0}", allowZeroInvocations = true)
    @MethodSource("io.oncegate.testing.Stores#servers")
    public @interface OnEveryServer {}

    /** Runs a test once for each {@link StoreUnderTest.Single}. */
    @Target(ElementType.METHOD)
    @Retention(RetentionPolicy.RUNTIME)
    @ParameterizedTest(name = "{0}", allowZeroInvocations = true)
    @MethodSource("io.oncegate.testing.Stores#singleServers")
    public @interface OnEverySingleServer {}
}
