package io.oncegate.service;

import static io.oncegate.testing.Api.fresh;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.oncegate.testing.Answer;
import io.oncegate.testing.Api;
import io.oncegate.testing.EventQueue;
import io.oncegate.testing.RawHttp;
import io.oncegate.testing.Service;
import io.oncegate.testing.Wait;
import io.oncegate.testing.WebhookReceiver;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

@Execution(ExecutionMode.CONCURRENT)
class SettingsIT {
    @AutoClose
    private static Service plain;

    @AutoClose
    private static Service configured;

    @AutoClose
    private static WebhookReceiver webhooks;

    @BeforeAll
    static void start() {
        webhooks = WebhookReceiver.start();
        plain = Service.unconfigured().withoutEnv("QUARKUS_HTTP_HOST").start();
        configured = Service.unconfigured()
                .set("oncegate.public-url", webhooks.url("/gate/"))
                .set("oncegate.submit-lock.message", "One moment, please")
                .set("oncegate.submit-lock.code", "4090")
                .pushing("paid", webhooks)
                .set("oncegate.store", "embedded")
                .env("KUBERNETES_SERVICE_HOST", "127.0.0.1");
        injectAsKubernetesDoes(configured, "ONCEGATE");
        injectAsKubernetesDoes(configured, "ONCEGATE_GATEWAY");
        injectAsKubernetesDoes(configured, "ONCEGATE_REDIS");
        configured.start();
    }

    private static void injectAsKubernetesDoes(Service service, String name) {
        String address = "tcp://127.0.0.1:" + URI.create(webhooks.url("/")).getPort();
        service.env(name + "_SERVICE_HOST", "127.0.0.1")
                .env(name + "_SERVICE_PORT", "8080")
                .env(name + "_SERVICE_PORT_HTTP", "8080")
                .env(name + "_PORT", address)
                .env(name + "_PORT_8080_TCP", address)
                .env(name + "_PORT_8080_TCP_PROTO", "tcp")
                .env(name + "_PORT_8080_TCP_PORT", "8080")
                .env(name + "_PORT_8080_TCP_ADDR", "127.0.0.1");
    }

    @Test
    void withAnApiKeyItListensOnAllInterfaces() {
        try (Service keyed = Service.unconfigured()
                .withoutEnv("QUARKUS_HTTP_HOST")
                .set("oncegate.tenants.shop.api-key", fresh())
                .start()) {
            assertThat(keyed.log()).contains("Listening on: http://0.0.0.0:");
        }
    }

    @Test
    void withNoSettingItListensOnLoopbackAndKeepsItsDataInTheWorkingDirectory() {
        plain.api().post("/v1/locks/" + fresh()).is(201);

        assertThat(plain.log()).containsPattern("Listening on: http://(127.0.0.1|localhost):");
        assertThat(plain.workingDirectory().resolve("data/oncegate.db")).isRegularFile();
    }

    @Test
    void withNoApiKeyABrowserOnAnotherOriginIsRefused() {
        String lock = "/v1/locks/" + fresh();
        for (String origin : List.of("https://shop.example", "null", webhooks.url(""))) {
            plain.api().with("Origin", origin).post(lock, "{'expire': '1h'}").isProblem(401, "unauthorized");
        }

        plain.api().with("Origin", plain.api().base().toString()).post(lock).is(201);
    }

    @Test
    void withNoApiKeyAPageWhoseNameWasReboundToLoopbackIsRefused() throws IOException {
        Api rebound = plain.api().with("Host", "shop.example").with("Origin", "http://shop.example");
        RawHttp.call(rebound, "POST", "/v1/locks/" + fresh()).isProblem(401, "unauthorized");
    }

    @Test
    void theVariablesThatKubernetesInjectsAreHarmless() {
        configured.api().get("/q/health").is(200);
        assertThat(configured.log()).doesNotContain("WARN", "ERROR");
    }

    @Test
    void thePublicUrlIsTheBaseOfCallbackUrlsInAnswersAndPushedEvents() {
        Answer created = new EventQueue(configured.api(), "paid").create("'timeout': '1ms'");

        assertThat(created.text("callbackUrl")).startsWith(webhooks.url("/gate/v1/callbacks/"));
        JsonNode pushed = webhooks.await(created.text("id"), 1).get(0).event();
        assertThat(pushed.at("/operation/callbackUrl").asText()).isEqualTo(created.text("callbackUrl"));
    }

    @Test
    void aRefusedSubmitCarriesTheConfiguredMessageAndCode() {
        String lock = "/v1/locks/" + fresh();
        configured.api().post(lock, "{'expire': '1h'}").is(201);

        configured
                .api()
                .post(lock)
                .isProblem(409, "duplicate-submit")
                .has("{'detail': 'One moment, please', 'code': 4090}");
    }

    @Test
    void theAccessLogHasEveryRequestOfAConnection() throws IOException {
        try (Service service = Service.unconfigured()
                        .set("quarkus.http.access-log.enabled", "true")
                        .start();
                var http = new RawHttp(service.api())) {
            http.post("/v1/locks/earlier", "").answer().is(201);
            http.post("/v1/locks/later", "").answer().is(201);

            Wait.untilAsserted(() -> assertThat(service.log()).contains("/v1/locks/earlier", "/v1/locks/later"));
        }
    }
}
