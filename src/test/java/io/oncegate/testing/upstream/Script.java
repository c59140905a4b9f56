package io.oncegate.testing.upstream;

import io.oncegate.testing.Api;
import io.oncegate.testing.Wait;
import io.oncegate.testing.upstream.Backend.Handler;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.regex.Pattern;

/** What backends do at each endpoint, which a test makes for itself, and the requests that came there. */
public final class Script implements Handler {
    private static final Pattern ID = Pattern.compile("[0-9a-f]{8}-[0-9a-f-]{27}");

    private final Map<String, Endpoint> endpoints = new ConcurrentHashMap<>();

    /** Its n-th request meets the n-th step, and all later ones the last. With no step it gives receipts. */
    public Endpoint endpoint(String prefix, Handler... steps) {
        return add(prefix, List.of(steps), true);
    }

    /** One whose step reads the body by itself. */
    public Endpoint streaming(String prefix, Handler step) {
        return add(prefix, List.of(step), false);
    }

    /** One that gives its receipts only after {@link Endpoint#open}. */
    public Endpoint held(String prefix) {
        Endpoint endpoint = endpoint(prefix);
        endpoint.gate = new CountDownLatch(1);
        return endpoint;
    }

    public static Handler status(int status, String... headerLines) {
        return call -> call.answer(status, "status " + status, headerLines);
    }

    @Override
    public void handle(Call call) throws Exception {
        var id = ID.matcher(call.target);
        Endpoint endpoint = id.find() ? endpoints.get(id.group()) : null;
        if (endpoint == null) {
            call.body();
            call.answer(418, call.target);
        } else {
            endpoint.serve(call);
        }
    }

    private Endpoint add(String prefix, List<Handler> steps, boolean readsBody) {
        String id = Api.fresh();
        var endpoint = new Endpoint(prefix + "/" + id, id, steps, readsBody);
        endpoints.put(id, endpoint);
        return endpoint;
    }

    public static final class Endpoint {
        public final String path;
        public final String id;
        private final List<Handler> steps;
        private final boolean readsBody;
        private final List<Call> calls = new CopyOnWriteArrayList<>();
        private volatile CountDownLatch gate = new CountDownLatch(0);

        private Endpoint(String path, String id, List<Handler> steps, boolean readsBody) {
            this.path = path;
            this.id = id;
            this.steps = steps;
            this.readsBody = readsBody;
        }

        /** What its n-th run answers, with 201. */
        public static String receipt(int run) {
            return "{\"object\":\"charge\",\"id\":\"receipt-" + run + "\"}";
        }

        public List<Call> calls() {
            return calls;
        }

        public int runs() {
            return calls.size();
        }

        public Call only() {
            if (runs() != 1) {
                throw new AssertionError("Not one run but " + runs());
            }
            return calls.get(0);
        }

        public void awaitRuns(int count) {
            Wait.until(path + " has had " + count + " runs", () -> runs() >= count);
        }

        public void open() {
            gate.countDown();
        }

        private void serve(Call call) throws Exception {
            int run = record(call);
            gate.await();
            if (steps.isEmpty()) {
                call.answer(201, receipt(run), "Content-Type: application/json");
            } else {
                steps.get(Math.min(run, steps.size()) - 1).handle(call);
            }
        }

        private int record(Call call) throws IOException {
            if (readsBody) {
                call.body();
            }
            synchronized (this) {
                calls.add(call);
                return calls.size();
            }
        }
    }
}
