package io.oncegate.delivery;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BackOffTest {
    @ParameterizedTest
    @CsvSource({
        "1, 0, 1000", "1, 1, 1200", "2, 0, 2000", "12, 1, 2457600",
        "13, 0, 3600000", "13, 1, 2880000", "65, 0, 3600000", "2147483647, 0, 3600000"
    })
    void doublesFromASecondToAnHourWithJitter(int attempt, double random, long millis) {
        assertThat(Pump.backOff(attempt, random)).isEqualTo(millis);
    }
}
