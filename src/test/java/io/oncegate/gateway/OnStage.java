package io.oncegate.gateway;

import io.oncegate.testing.Api;
import io.oncegate.testing.upstream.Script;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Tests that share the {@link Stage}, each with endpoints and keys of its own. */
@ExtendWith(Stage.Shared.class)
@Execution(ExecutionMode.CONCURRENT)
abstract class OnStage {
    Stage stage;
    Script script;
    Api gateway;

    /** The same client with a key that no other test has. */
    Api keyed;

    @BeforeEach
    void enter(Stage shared) {
        stage = shared;
        script = shared.script;
        gateway = shared.gateway;
        keyed = Gateways.keyed(gateway);
    }
}
