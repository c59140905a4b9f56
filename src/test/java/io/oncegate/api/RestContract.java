package io.oncegate.api;

import io.oncegate.operate.ApiDescription;
import io.oncegate.testing.Api;
import io.oncegate.testing.WebhookReceiver;
import io.restassured.RestAssured;
import java.net.URI;
import java.util.Map;
import org.junit.jupiter.api.parallel.Isolated;

/** All the REST tests. A subclass chooses the store, and whether the service is in this JVM or the executable. */
@Isolated("Quarkus runs one application at a time, and keeps its port in a static field")
abstract class RestContract
        implements LockTests,
                ClaimTests,
                UnknownClaimTests,
                OperationTests,
                OutcomeTests,
                CallbackTests,
                EventTests,
                WebhookTests,
                TenantTests,
                ConventionTests,
                ConnectionTests,
                BadInputTests,
                LimitTests,
                HealthTests {
    WebhookReceiver webhooks;

    @Override
    public Api anonymous() {
        return new Api(URI.create("http://127.0.0.1:" + RestAssured.port), Map.of(), ApiDescription::check);
    }

    @Override
    public WebhookReceiver webhooks() {
        return webhooks;
    }
}
