package io.oncegate.torture;

import io.oncegate.testing.Api;
import io.oncegate.testing.Service;
import java.util.Optional;

/** A service, and where it listens while it does. */
final class Instance implements AutoCloseable {
    private final Service service;
    private volatile Api api;

    Instance(Service service) {
        this.service = service;
    }

    Service service() {
        return service;
    }

    Optional<Api> api() {
        return Optional.ofNullable(api);
    }

    Instance start() {
        api = service.start().api();
        return this;
    }

    void kill() {
        api = null;
        service.kill();
    }

    @Override
    public void close() {
        api = null;
        service.close();
    }
}
