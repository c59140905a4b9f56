package io.oncegate.api;

import io.oncegate.testing.EmbeddedUnderTest;
import io.oncegate.testing.RedisUnderTest;
import io.oncegate.testing.StoreUnderTest;
import io.oncegate.testing.WebhookReceiver;
import io.quarkus.test.common.QuarkusTestResourceLifecycleManager;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** The store, the webhook receiver and the settings of the service that the REST tests call. */
public abstract class Deployment implements QuarkusTestResourceLifecycleManager {
    static final String API_KEY = keyOf("default");
    static final String NEXT_API_KEY = keyOf("default-after-rotation");
    static final String SECRET = WebhookReceiver.SECRET;
    static final String NEXT_SECRET = WebhookReceiver.secret("the-other-secret-of-the-webhooks");

    /** Tests of lists have a tenant each, so that they know all that is in them. */
    private static final List<String> TENANTS = List.of("acme", "stranger", "claimlist", "operationlist", "longlist");

    /** Each is pushed to the receiver's path of the same name. */
    private static final List<String> PUSHED = List.of("signed", "rotated", "failing", "moved", "ordered", "acmes");

    private final Supplier<StoreUnderTest> stores;
    private StoreUnderTest store;
    private WebhookReceiver webhooks;

    Deployment(Supplier<StoreUnderTest> stores) {
        this.stores = stores;
    }

    static String keyOf(String tenant) {
        return "test-api-key-0123456789-of-" + tenant;
    }

    @Override
    public Map<String, String> start() {
        store = stores.get();
        webhooks = WebhookReceiver.start();
        var settings = new HashMap<>(store.settings());
        settings.put("quarkus.http.host", "127.0.0.1");
        settings.put("oncegate.api-key", API_KEY + "," + NEXT_API_KEY);
        TENANTS.forEach(name -> settings.put("oncegate.tenants." + name + ".api-key", keyOf(name)));
        for (String queue : PUSHED) {
            settings.put("oncegate.queues." + queue + ".webhook-url", webhooks.url("/" + queue));
            settings.put("oncegate.queues." + queue + ".webhook-secret", SECRET);
        }
        settings.put("oncegate.queues.rotated.webhook-secret", SECRET + "," + NEXT_SECRET);
        settings.put("oncegate.queues.acmes.tenant", "acme");
        return settings;
    }

    @Override
    public void inject(Object test) {
        if (test instanceof RestContract contract) {
            contract.webhooks = webhooks;
        }
    }

    @Override
    public void stop() {
        if (store != null) {
            webhooks.close();
            store.close();
        }
    }

    public static final class OnEmbedded extends Deployment {
        public OnEmbedded() {
            super(EmbeddedUnderTest::new);
        }
    }

    public static final class OnRedis extends Deployment {
        public OnRedis() {
            super(RedisUnderTest::new);
        }
    }
}
