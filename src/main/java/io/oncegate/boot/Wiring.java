package io.oncegate.boot;

import io.oncegate.http.Callers;
import io.oncegate.http.DuplicateSubmits;
import io.oncegate.rules.Errands;
import io.oncegate.rules.Watchers;
import io.oncegate.rules.claim.ClaimService;
import io.oncegate.rules.lock.LockService;
import io.oncegate.rules.operation.EventService;
import io.oncegate.rules.operation.OperationService;
import io.oncegate.store.Store;
import io.vertx.core.Vertx;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;

/** Makes beans of the rules, which know no CDI. */
class Wiring {
    @Produces
    @Singleton
    static Watchers watchers(Vertx vertx, Store store) {
        return new Watchers(vertx, store);
    }

    @Produces
    @Singleton
    static Errands errands(Vertx vertx) {
        return new Errands(vertx);
    }

    @Produces
    @Singleton
    static LockService locks(Store store, Watchers watchers, Errands errands) {
        return new LockService(store, watchers, errands);
    }

    @Produces
    @Singleton
    static ClaimService claims(Store store, Watchers watchers, Errands errands) {
        return new ClaimService(store, watchers, errands);
    }

    @Produces
    @Singleton
    static EventService events(Vertx vertx, Store store, Watchers watchers) {
        return new EventService(vertx, store, watchers);
    }

    @Produces
    @Singleton
    static OperationService operations(Store store, Watchers watchers, EventService events) {
        return new OperationService(store, watchers, events);
    }

    @Produces
    @Singleton
    static DuplicateSubmits duplicateSubmits(Settings settings) {
        return new DuplicateSubmits(
                settings.submitLock().message(), settings.submitLock().code());
    }

    @Produces
    @Singleton
    static Callers callers(Settings settings) {
        return new Callers(
                settings.credentialHeaders().stream().map(String::strip).toList());
    }
}
