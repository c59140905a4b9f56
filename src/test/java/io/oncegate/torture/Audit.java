package io.oncegate.torture;

import io.oncegate.testing.Api;
import io.oncegate.testing.Json;
import io.oncegate.testing.Together;
import io.oncegate.testing.Wait;
import io.oncegate.torture.Caller.Call;
import io.oncegate.torture.Fact.ClaimAtEnd;
import io.oncegate.torture.Fact.OperationAtEnd;
import java.util.List;
import java.util.Set;

/** Reads every claim and operation once the run is over, and adds what it finds to the history. */
final class Audit {
    private static final int READERS = 32;

    private Audit() {}

    static void run(Instance instance, History history) {
        Api api = instance.api().orElseThrow();
        Set<String> unknown = Set.copyOf(Json.each(api.all("/v1/claims?state=unknown&limit=1000", "claims"), "/key"));
        List<String> keys = history.keys();
        Together.run(READERS, reader -> {
            try (var caller = new Caller(instance, history)) {
                for (int i = reader; i < keys.size(); i += READERS) {
                    String key = keys.get(i);
                    if (key.startsWith(Client.CLAIM)) {
                        Call call = read(caller, key, "/v1/claims/");
                        String state = call.status() == 404 ? "absent" : call.text("state");
                        history.add(new ClaimAtEnd(key, state, call.text("result"), unknown.contains(key)));
                    } else if (key.startsWith(Client.ORDER)) {
                        Call call = read(caller, key, "/v1/operations/");
                        if (call.status() == 200) {
                            List<String> late = Json.each(Json.items(call.json().get("lateResults")), "/result");
                            history.add(new OperationAtEnd(key, call.saw(call.json()), late));
                        }
                    }
                }
            }
            return reader;
        });
    }

    private static Call read(Caller caller, String key, String path) {
        Call first = caller.call(key, path + key, null, 200, 404);
        return first.status() != 0
                ? first
                : Wait.until(() -> caller.call(key, path + key, null, 200, 404), again -> again.status() != 0);
    }
}
