package io.oncegate.api;

import static org.hamcrest.Matchers.equalTo;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

interface HealthTests extends Fixture {
    @ParameterizedTest
    @ValueSource(strings = {"/q/health", "/q/health/live", "/q/health/ready"})
    default void healthIsUpAndNeedsNoKey(String path) {
        anonymous().given().get(path).then().statusCode(200).body("status", equalTo("UP"));
    }
}
