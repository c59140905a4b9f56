package io.oncegate.store;

import io.oncegate.api.PackagedRestContract;
import io.oncegate.testing.Stores;
import java.util.stream.Stream;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** The REST tests on the stores that have no class of their own for them. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@ParameterizedClass(name = "{0}", allowZeroInvocations = true)
@MethodSource("stores")
class RestOnStoresIT extends PackagedRestContract {
    @Parameter
    String store;

    static Stream<String> stores() {
        return Stores.chosenOr("mariadb").filter(name -> !name.equals("embedded") && !name.equals("redis"));
    }

    @BeforeParameterizedClassInvocation
    void deploy(String name) {
        deployOn(Stores.start(name));
    }

    @AfterParameterizedClassInvocation
    void end() {
        undeploy();
    }
}
