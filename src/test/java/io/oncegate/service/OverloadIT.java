package io.oncegate.service;

import static io.oncegate.testing.Api.fresh;
import static org.assertj.core.api.Assertions.assertThat;

import io.oncegate.testing.Answer;
import io.oncegate.testing.Api;
import io.oncegate.testing.RawHttp;
import io.oncegate.testing.Service;
import io.oncegate.testing.Wait;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

@Execution(ExecutionMode.CONCURRENT)
class OverloadIT {
    private static final String BATCH = "/v1/batch/operations";
    private static final int LARGEST = 16 << 20;

    /** More of the largest bodies than any budget holds. */
    private static final int TOO_MANY = 17;

    @Test
    void largeBodiesBeyondTheBudgetAreRefusedAtOnceAndItsRoomComesBack() throws IOException {
        try (Service service = Service.unconfigured().start()) {
            Api api = service.api();
            List<RawHttp> stalled = new ArrayList<>();
            Answer last = null;
            while (stalled.size() < TOO_MANY) {
                stalled.add(new RawHttp(api).head("POST", BATCH, LARGEST, "Expect: 100-continue"));
                last = stalled.get(stalled.size() - 1).answer();
            }
            assertThat(last.isProblem(503, "overloaded").header("Retry-After")).isEqualTo("1");
            api.post("/v1/locks/" + fresh()).is(201);
            for (RawHttp upload : stalled) {
                upload.close();
            }

            String empty = "{\"operations\": []}";
            String padded = empty + " ".repeat(LARGEST - empty.length());
            for (int served = 0; served < TOO_MANY; served++) {
                Wait.until(() -> api.postAs("application/json", BATCH, padded), answer -> answer.status() == 200);
            }
        }
    }
}
