package io.oncegate.intercept.retry;

import io.oncegate.http.retry.Attempts;
import io.smallrye.mutiny.Uni;
import io.smallrye.stork.api.Service;
import io.smallrye.stork.api.ServiceInstance;
import io.smallrye.stork.api.StorkServiceRegistry;
import jakarta.ws.rs.core.UriBuilder;
import java.net.URI;
import java.util.List;
import org.jboss.resteasy.reactive.client.impl.RestClientRequestContext;
import org.jspecify.annotations.Nullable;

/** The instances that one call can go to, each named {@code host:port}: those that Stork lists, or else its URL. */
final class Targets {
    private final RestClientRequestContext call;
    private final @Nullable String serviceName;
    private List<ServiceInstance> listed = List.of();

    /** To be made before Stork has chosen. */
    Targets(RestClientRequestContext call) {
        this.call = call;
        String scheme = call.getUri().getScheme();
        this.serviceName =
                scheme != null && scheme.startsWith("stork") ? call.getUri().getHost() : null;
    }

    String current() {
        return call.getUri().getHost() + ":" + call.getUri().getPort();
    }

    List<String> all() {
        return listed.isEmpty()
                ? List.of(current())
                : listed.stream().map(Targets::name).toList();
    }

    /** Leaves the choice to the service's load balancer, but only among the instances that the policy prefers. */
    Uni<?> choose(Attempts<String> attempts, boolean first) {
        if (serviceName == null) {
            return Uni.createFrom().voidItem();
        }
        Service service = stork().getService(serviceName);
        return service.getInstances().onFailure().recoverWithItem(listed).invoke(instances -> {
            listed = alike(instances);
            List<String> preferred = attempts.preferred(all());
            if (listed.isEmpty() || (first && preferred.contains(current()))) {
                return;
            }
            ServiceInstance passedOver = call.getCallStatsCollector();
            if (first && passedOver != null) {
                passedOver.recordEnd(null);
            }
            moveTo(service.selectInstanceAndRecordStart(
                    listed.stream().filter(one -> preferred.contains(name(one))).toList(), true));
        });
    }

    /** Those that the URI fits once its host and port are changed. */
    private List<ServiceInstance> alike(List<ServiceInstance> instances) {
        ServiceInstance model = listed.isEmpty()
                ? instances.stream()
                        .filter(one -> name(one).equals(current()))
                        .findFirst()
                        .orElse(null)
                : listed.get(0);
        return model == null
                ? List.of()
                : instances.stream()
                        .filter(one -> one.getPath().equals(model.getPath()) && one.isSecure() == model.isSecure())
                        .toList();
    }

    private void moveTo(ServiceInstance instance) {
        URI moved = UriBuilder.fromUri(call.getUri())
                .host(instance.getHost())
                .port(instance.getPort())
                .build();
        call.setUri(moved);
        call.setCallStatsCollector(instance.gatherStatistics() ? instance : null);
    }

    /** By name: the REST client brings only Stork's API, and a native build links every class that is mentioned. */
    private static StorkServiceRegistry stork() {
        try {
            return (StorkServiceRegistry) Class.forName("io.smallrye.stork.Stork")
                    .getMethod("getInstance")
                    .invoke(null);
        } catch (ReflectiveOperationException missing) {
            throw new IllegalStateException("A stork:// URL needs quarkus-smallrye-stork", missing);
        }
    }

    private static String name(ServiceInstance instance) {
        return instance.getHost() + ":" + instance.getPort();
    }
}
