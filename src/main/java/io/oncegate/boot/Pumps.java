package io.oncegate.boot;

import static io.oncegate.boot.SettingChecks.checked;
import static io.oncegate.boot.SettingChecks.wrong;

import io.oncegate.delivery.Observers;
import io.oncegate.delivery.Pump;
import io.oncegate.delivery.Recipient;
import io.oncegate.http.Views;
import io.oncegate.rules.Errands;
import io.oncegate.rules.Limits;
import io.oncegate.rules.operation.EventService;
import io.oncegate.rules.operation.OperationRequest;
import io.oncegate.rules.operation.QueueId;
import io.vertx.core.Vertx;
import jakarta.inject.Singleton;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jboss.logging.Logger;

/** One pump for each queue that is pushed to a webhook, or observed. */
@Singleton
public class Pumps {
    private static final Logger LOG = Logger.getLogger(Pumps.class);

    private final Map<QueueId, Pump> pumps = new HashMap<>();

    public record Webhooks(Map<QueueId, Recipient> byQueue) {}

    Pumps(
            Vertx vertx,
            Settings settings,
            Edition edition,
            Webhooks webhooks,
            Observers observers,
            EventService events,
            Errands errands) {
        Map<QueueId, Recipient> recipients = new HashMap<>(webhooks.byQueue());
        for (QueueId queue : observed(settings, edition)) {
            if (observers.exist()) {
                recipients.put(queue, observers);
            } else if (settings.queues().containsKey(queue.name())) {
                LOG.warnf("Nothing observes OperationEvent, so the events of queue %s stay queued", queue.name());
            }
        }
        recipients.forEach((queue, recipient) -> pumps.put(queue, new Pump(vertx, events, errands, queue, recipient)));
    }

    public static QueueId idOf(String name, Settings.Queue queue) {
        return new QueueId(queue.tenant().strip(), checked(() -> Limits.name("oncegate.queues." + name, name)));
    }

    public Set<QueueId> queues() {
        return pumps.keySet();
    }

    void start() {
        pumps.values().forEach(Pump::start);
    }

    void stop() {
        pumps.values().forEach(Pump::stop);
    }

    private static Set<QueueId> observed(Settings settings, Edition edition) {
        Set<QueueId> observed = new HashSet<>();
        settings.queues().forEach((name, queue) -> {
            if (queue.observed().orElse(false)) {
                if (queue.webhookUrl().isPresent()) {
                    throw wrong(
                            "oncegate.queues." + name,
                            "is observed and has a webhook-url, but an event has one receiver");
                }
                observed.add(idOf(name, queue));
            }
        });
        if (edition == Edition.LIBRARY && !settings.queues().containsKey(OperationRequest.DEFAULT_QUEUE)) {
            observed.add(new QueueId(Views.TENANT, OperationRequest.DEFAULT_QUEUE));
        }
        return observed;
    }
}
