package io.oncegate.intercept.rest;

import jakarta.ws.rs.core.MediaType;
import java.util.Collection;
import java.util.concurrent.Executor;
import org.jboss.resteasy.reactive.server.core.ResteasyReactiveRequestContext;
import org.jboss.resteasy.reactive.server.jaxrs.HttpHeadersImpl;
import org.jboss.resteasy.reactive.server.spi.ServerHttpRequest;
import org.jboss.resteasy.reactive.server.spi.ServerHttpResponse;

/** A request as its writer needs it, with another response in place of its own. */
final class StandIn extends ResteasyReactiveRequestContext {
    private final ResteasyReactiveRequestContext real;
    private final ServerHttpResponse response;

    StandIn(ResteasyReactiveRequestContext real, ServerHttpResponse response) {
        super(real.getDeployment(), null, real.getHandlers(), real.getAbortHandlerChain());
        this.real = real;
        this.response = response;
        if (real.getTarget() != null) {
            restart(real.getTarget());
        }
        setMethod(real.getMethod());
        setResult(real.getResult());
        setResponse(real.getResponse());
        setResponseContentType(real.getResponseContentType());
        setEntityWriter(real.getEntityWriter());
        setWriterInterceptors(real.getWriterInterceptors());
        setAllAnnotations(real.getAllAnnotations());
        if (real.hasGenericReturnType()) {
            setGenericReturnType(real.getGenericReturnType());
        }
    }

    /** The lazily made response reads its type from the real request. */
    @Override
    public ResteasyReactiveRequestContext setResponseContentType(MediaType type) {
        real.setResponseContentType(type);
        return super.setResponseContentType(type);
    }

    @Override
    public ServerHttpResponse serverResponse() {
        return response;
    }

    @Override
    public ServerHttpRequest serverRequest() {
        return real.serverRequest();
    }

    @Override
    public HttpHeadersImpl getHttpHeaders() {
        return real.getHttpHeaders();
    }

    @Override
    public Object getProperty(String name) {
        return real.getProperty(name);
    }

    @Override
    public Collection<String> getPropertyNames() {
        return real.getPropertyNames();
    }

    @Override
    public void requireCDIRequestScope() {
        real.requireCDIRequestScope();
    }

    /** A writer that fails after its first bytes were sent has reset the response, and nothing more is to be run. */
    @Override
    public synchronized void resume(Throwable failure, boolean keepTarget) {
        log.debug("An answer broke off", failure);
    }

    @Override
    protected Executor getEventLoop() {
        return real.getContextExecutor();
    }

    @Override
    public Runnable registerTimer(long millis, Runnable task) {
        return real.registerTimer(millis, task);
    }

    @Override
    public boolean resumeExternalProcessing() {
        return false;
    }
}
