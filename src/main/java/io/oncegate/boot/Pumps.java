package io.oncegate.boot;

import static io.oncegate.boot.SettingChecks.checked;
import static io.oncegate.boot.SettingChecks.wrong;

import io.oncegate.api.PublicUrl;
import io.oncegate.api.PushedQueues;
import io.oncegate.delivery.Pump;
import io.oncegate.delivery.Sweep;
import io.oncegate.delivery.Webhook;
import io.oncegate.delivery.WebhookSecret;
import io.oncegate.http.OperationJson;
import io.oncegate.rules.Errands;
import io.oncegate.rules.Limits;
import io.oncegate.rules.operation.EventService;
import io.oncegate.rules.operation.QueueId;
import io.vertx.core.Vertx;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.net.URI;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** One pump for each queue that the settings push. */
@Singleton
class Pumps {
    private final Map<QueueId, Pump> pumps = new HashMap<>();

    Pumps(
            Vertx vertx,
            Settings settings,
            Sweep.Tenants tenants,
            PublicUrl publicUrl,
            EventService events,
            Errands errands) {
        settings.queues().forEach((name, queue) -> {
            String setting = "oncegate.queues." + name;
            QueueId id = new QueueId(queue.tenant().strip(), checked(() -> Limits.name(setting, name)));
            if (!tenants.names().contains(id.tenant())) {
                throw wrong(setting + ".tenant", "names " + id.tenant() + ", which is not under oncegate.tenants");
            }
            pumps.put(id, new Pump(vertx, events, errands, id, webhook(vertx, setting, queue, publicUrl)));
        });
    }

    @Produces
    @Singleton
    PushedQueues pushedQueues() {
        return new PushedQueues(pumps.keySet());
    }

    void start() {
        pumps.values().forEach(Pump::start);
    }

    void stop() {
        pumps.values().forEach(Pump::stop);
    }

    private static Webhook webhook(Vertx vertx, String setting, Settings.Queue queue, PublicUrl publicUrl) {
        String urlSetting = setting + ".webhook-url";
        String secretSetting = setting + ".webhook-secret";
        URI url = SettingChecks.httpUrl(
                urlSetting,
                queue.webhookUrl()
                        .orElseThrow(() -> wrong(urlSetting, "is missing; a queue that is pulled needs no settings")));
        List<WebhookSecret> secrets = queue
                .webhookSecret()
                .orElseThrow(() -> wrong(secretSetting, "is missing, and every webhook is signed"))
                .stream()
                .map(secret -> checked(() -> new WebhookSecret(secretSetting, secret.strip())))
                .toList();
        return new Webhook(vertx, url, secrets, new OperationJson(publicUrl.base()));
    }
}
