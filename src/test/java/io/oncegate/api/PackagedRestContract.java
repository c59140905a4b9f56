package io.oncegate.api;

import io.oncegate.testing.Api;
import io.oncegate.testing.Service;
import io.oncegate.testing.StoreUnderTest;

/** The REST tests against the packaged product, the jar or the executable, on any store. */
public abstract class PackagedRestContract extends RestContract {
    private Deployment deployment;
    private Service service;

    protected void deployOn(StoreUnderTest store) {
        deployment = new Deployment(() -> store) {};
        service = Service.unconfigured().set(deployment.start());
        deployment.inject(this);
        service.start();
    }

    protected void undeploy() {
        service.close();
        deployment.stop();
    }

    @Override
    public Api anonymous() {
        return service.api();
    }
}
