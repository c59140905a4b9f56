package io.oncegate.testing;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The stores that tests run on. A store that is added here is added to every such test. */
public final class Stores {
    private Stores() {}

    public static Stream<StoreUnderTest.Server> servers() {
        return Stream.<Supplier<StoreUnderTest.Server>>of(RedisUnderTest::new).map(Supplier::get);
    }

    public static Stream<StoreUnderTest> all() {
        return Stream.concat(Stream.of(new EmbeddedUnderTest()), servers());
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
    @ParameterizedTest(name = "{0}")
    @MethodSource("io.oncegate.testing.Stores#servers")
    public @interface OnEveryServer {}
}
