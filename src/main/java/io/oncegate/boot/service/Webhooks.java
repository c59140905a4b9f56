package io.oncegate.boot.service;

import static io.oncegate.boot.SettingChecks.checked;
import static io.oncegate.boot.SettingChecks.wrong;

import io.oncegate.api.PublicUrl;
import io.oncegate.api.PushedQueues;
import io.oncegate.boot.Pumps;
import io.oncegate.boot.SettingChecks;
import io.oncegate.boot.Settings;
import io.oncegate.delivery.Recipient;
import io.oncegate.delivery.Sweep;
import io.oncegate.delivery.Webhook;
import io.oncegate.delivery.WebhookSecret;
import io.oncegate.http.OperationJson;
import io.oncegate.rules.operation.QueueId;
import io.vertx.core.Vertx;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.net.URI;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The queues that the settings push to a URL. */
class Webhooks {
    @Produces
    @Singleton
    static Pumps.Webhooks webhooks(Vertx vertx, Settings settings, Sweep.Tenants tenants, PublicUrl publicUrl) {
        Map<QueueId, Recipient> webhooks = new HashMap<>();
        settings.queues().forEach((name, queue) -> {
            String setting = "oncegate.queues." + name;
            QueueId id = Pumps.idOf(name, queue);
            if (!tenants.names().contains(id.tenant())) {
                throw wrong(setting + ".tenant", "names " + id.tenant() + ", which is not under oncegate.tenants");
            }
            if (queue.observed().isEmpty() || queue.webhookUrl().isPresent()) {
                webhooks.put(id, webhook(vertx, setting, queue, publicUrl));
            }
        });
        return new Pumps.Webhooks(webhooks);
    }

    @Produces
    @Singleton
    static PushedQueues pushedQueues(Pumps pumps) {
        return new PushedQueues(pumps.queues());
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
