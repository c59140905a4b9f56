package io.oncegate.store;

import io.oncegate.testing.StoreUnderTest;
import io.oncegate.testing.Stores;
import java.util.stream.Stream;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** The contract on every server and topology. */
@ParameterizedClass(name = "{0}", allowZeroInvocations = true)
@MethodSource("servers")
class ServerStoreIT extends StoreContract {
    @Parameter
    StoreUnderTest.Server server;

    static Stream<StoreUnderTest> servers() {
        return Stores.chosenOr("redis", "sentinel", "cluster", "mariadb")
                .filter(name -> !name.equals("embedded"))
                .map(Stores::start);
    }

    @BeforeParameterizedClassInvocation
    void open(StoreUnderTest.Server started) {
        openStores(started::open);
    }

    @AfterParameterizedClassInvocation
    void close() {
        closeStores();
    }
}
