package io.oncegate.api;

import io.oncegate.rules.Futures;
import io.oncegate.rules.Limits;
import io.oncegate.rules.claim.ClaimService;
import io.oncegate.rules.operation.EventService;
import io.oncegate.rules.operation.EventService.Depth;
import io.oncegate.store.Position;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot.GaugeDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import io.vertx.core.Future;
import jakarta.inject.Singleton;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** What needs a person, read from the store at each scrape. Every instance reports the same figures. */
@Singleton
class StoreGauges {
    private static final int MAX_UNKNOWN = 10_000;

    /** Callers name queues, so only the deepest become labels. */
    private static final int MAX_NAMED_QUEUES = 20;

    private static final String OTHER_QUEUES = "(other)";

    private final ApiKeys keys;
    private final ClaimService claims;
    private final EventService events;

    private record Tenant(String name, int unknownClaims, List<Depth> queues) {}

    StoreGauges(ApiKeys keys, ClaimService claims, EventService events) {
        this.keys = keys;
        this.claims = claims;
        this.events = events;
    }

    /** Without the store the gauges are left out, since a zero would clear an alert. */
    Future<List<MetricSnapshot>> read() {
        return Futures.all(keys.tenantNames().stream().map(this::read).toList())
                .map(StoreGauges::gauges)
                .otherwise(outage -> List.of(storeUp(0)));
    }

    private Future<Tenant> read(String tenant) {
        return countUnknown(tenant, Position.START, 0)
                .compose(unknown -> events.depths(tenant).map(queues -> new Tenant(tenant, unknown, bounded(queues))));
    }

    private Future<Integer> countUnknown(String tenant, Position after, int before) {
        return claims.listUnknown(tenant, after, Limits.MAX_COUNT).compose(listing -> {
            int count = before + listing.items().size();
            Position next = listing.next();
            return next == null || count >= MAX_UNKNOWN
                    ? Future.succeededFuture(count)
                    : countUnknown(tenant, next, count);
        });
    }

    private static List<Depth> bounded(List<Depth> queues) {
        if (queues.size() <= MAX_NAMED_QUEUES) {
            return queues;
        }
        List<Depth> deepestFirst = new ArrayList<>(queues);
        deepestFirst.sort(Comparator.comparingLong(Depth::operations).reversed());
        List<Depth> others = deepestFirst.subList(MAX_NAMED_QUEUES, queues.size());
        Depth together = new Depth(
                OTHER_QUEUES,
                others.stream().mapToLong(Depth::operations).sum(),
                others.stream().mapToLong(Depth::overdueMillis).max().orElseThrow());
        others.clear();
        deepestFirst.add(together);
        return deepestFirst;
    }

    private static List<MetricSnapshot> gauges(List<Tenant> tenants) {
        GaugeSnapshot.Builder unknown =
                gauge("claims_unknown", "Claims whose attempt went silent, counted up to 10000.");
        GaugeSnapshot.Builder depth = gauge("queue_depth", "Operations with an event waiting.");
        GaugeSnapshot.Builder overdue =
                gauge("queue_overdue_seconds", "The longest that a due event has gone untaken.");
        for (Tenant tenant : tenants) {
            Labels ofTenant = Labels.of("tenant", tenant.name());
            unknown.dataPoint(point(ofTenant, tenant.unknownClaims()));
            for (Depth queue : tenant.queues()) {
                Labels ofQueue = ofTenant.add("queue", queue.queue());
                depth.dataPoint(point(ofQueue, (double) queue.operations()));
                overdue.dataPoint(point(ofQueue, queue.overdueMillis() / 1e3));
            }
        }
        return List.of(storeUp(1), unknown.build(), depth.build(), overdue.build());
    }

    private static MetricSnapshot storeUp(int up) {
        return single("store_up", "Whether the store answered this scrape.", up);
    }

    static MetricSnapshot single(String name, String help, double value) {
        return gauge(name, help).dataPoint(point(Labels.EMPTY, value)).build();
    }

    private static GaugeSnapshot.Builder gauge(String name, String help) {
        return GaugeSnapshot.builder().name(MetricsEndpoint.PREFIX + name).help(help);
    }

    private static GaugeDataPointSnapshot point(Labels labels, double value) {
        return GaugeDataPointSnapshot.builder().labels(labels).value(value).build();
    }
}
