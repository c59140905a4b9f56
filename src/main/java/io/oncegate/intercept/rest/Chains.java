package io.oncegate.intercept.rest;

import jakarta.ws.rs.core.Response;
import java.util.UUID;
import org.jboss.logging.Logger;
import org.jboss.resteasy.reactive.server.core.ResteasyReactiveRequestContext;
import org.jboss.resteasy.reactive.server.handlers.ExceptionHandler;
import org.jboss.resteasy.reactive.server.handlers.FormBodyHandler;
import org.jboss.resteasy.reactive.server.handlers.ResponseWriterHandler;
import org.jboss.resteasy.reactive.server.spi.AbstractCancellableServerRestHandler;
import org.jboss.resteasy.reactive.server.spi.ServerRestHandler;

/**
 * Hooks into the handlers that Quarkus REST runs for a resource method, once, at its first guarded request. Filters and
 * writer interceptors would not do: they see no unmapped exception, are dropped when the client hangs up, and switch the
 * app's writers to a path that ignores some of its JSON settings.
 */
final class Chains {
    private static final Logger LOG = Logger.getLogger(Chains.class);

    private Chains() {}

    static void hook(ResteasyReactiveRequestContext request) {
        ServerRestHandler[] handlers = request.getHandlers();
        if (handlers[handlers.length - 1] instanceof ResponseWriterHandler) {
            synchronized (Chains.class) {
                if (handlers[handlers.length - 1] instanceof ResponseWriterHandler) {
                    hookAbort(request.getAbortHandlerChain());
                    hook(handlers);
                }
            }
        }
    }

    private static void hookAbort(ServerRestHandler[] handlers) {
        if (handlers[handlers.length - 1] instanceof ResponseWriterHandler) {
            hook(handlers);
            handlers[0] = new Replaying(handlers[0]);
        }
    }

    /** The writer comes last, so a chain that shows its hook has all the others. */
    private static void hook(ServerRestHandler[] handlers) {
        for (int i = 0; i < handlers.length; i++) {
            ServerRestHandler handler = handlers[i];
            if (handler instanceof AbstractCancellableServerRestHandler awaitsResult) {
                awaitsResult.setCancellable(false);
            } else if (handler instanceof FormBodyHandler) {
                handlers[i] = new FormParsing(handler);
            } else if (handler instanceof ExceptionHandler) {
                handlers[i] = new Mapping(handler);
            } else if (handler instanceof ResponseWriterHandler) {
                handlers[i] = new Writing(handler);
            }
        }
    }

    private record Writing(ServerRestHandler writer) implements ServerRestHandler {
        @Override
        public void handle(ResteasyReactiveRequestContext request) throws Exception {
            Exchange exchange = Exchange.find(request);
            if (exchange == null) {
                writer.handle(request);
            } else {
                exchange.write(writer);
            }
        }
    }

    /** A stored answer has been through the app's mappers and filters, so it skips them. */
    private record Replaying(ServerRestHandler first) implements ServerRestHandler {
        @Override
        public void handle(ResteasyReactiveRequestContext request) throws Exception {
            Exchange exchange = Exchange.find(request);
            if (exchange != null && exchange.sendReplay()) {
                request.setPosition(request.getHandlers().length);
            } else {
                first.handle(request);
            }
        }
    }

    /** Quarkus answers an unmapped exception past the writer, with bytes that could not be stored. */
    private record Mapping(ServerRestHandler mappers) implements ServerRestHandler {
        @Override
        public void handle(ResteasyReactiveRequestContext request) throws Exception {
            Exchange exchange = Exchange.find(request);
            if (exchange == null || !exchange.awaitsAnswer()) {
                mappers.handle(request);
                return;
            }
            try {
                mappers.handle(request);
            } catch (Throwable unmapped) {
                UUID id = UUID.randomUUID();
                LOG.errorf(unmapped, "HTTP request to %s failed, error id: %s", request.getPath(), id);
                request.setResult(Response.serverError()
                        .type("application/problem+json")
                        .entity("{\"title\":\"Internal Server Error\",\"status\":500,\"detail\":\"Error id " + id
                                + "\"}")
                        .build());
                request.resetBuildTimeSerialization();
            }
        }
    }

    /** On an event loop the parser reads from the connection, which has been read; on a worker, from the stream. */
    private record FormParsing(ServerRestHandler parser) implements ServerRestHandler {
        @Override
        public void handle(ResteasyReactiveRequestContext request) throws Exception {
            if (Exchange.find(request) != null && request.hasInputStream()) {
                RequestBody.blocking(request, () -> parser.handle(request));
            } else {
                parser.handle(request);
            }
        }
    }
}
