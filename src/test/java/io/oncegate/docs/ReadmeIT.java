package io.oncegate.docs;

import static org.assertj.core.api.Assertions.assertThat;

import io.oncegate.testing.Service;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class ReadmeIT {
    @Test
    void theWalkThroughWorksWhenPasted() throws IOException {
        try (Service service = Service.unconfigured().start()) {
            WalkThrough.passesOn(service.api().base().getPort(), "");

            assertThat(service.api()
                            .get("/v1/queues")
                            .json()
                            .at("/queues/0/depth")
                            .asInt(-1))
                    .isZero();
            assertThat(service.workingDirectory().resolve("data/oncegate.db")).exists();
        }
    }
}
