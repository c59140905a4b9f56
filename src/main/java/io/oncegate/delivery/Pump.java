package io.oncegate.delivery;

import io.oncegate.rules.Errands;
import io.oncegate.rules.Wait;
import io.oncegate.rules.operation.Event;
import io.oncegate.rules.operation.EventService;
import io.oncegate.rules.operation.QueueId;
import io.oncegate.store.EventLoops;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.jboss.logging.Logger;

/** Pushes one queue's events to its recipient. Each queue has its own, so a dead recipient delays no other. */
public final class Pump {
    static final int MAX_IN_FLIGHT = 32;

    private static final Logger LOG = Logger.getLogger(Pump.class);
    private static final long FIRST_RETRY_MS = 1_000;
    private static final long LAST_RETRY_MS = Duration.ofHours(1).toMillis();
    private static final long WAIT_MS = 60_000;
    private static final long PAUSE_AFTER_FAILURE_MS = 250;
    private static final int MAX_ERROR_LENGTH = 300;

    private final EventService events;
    private final Errands errands;
    private final QueueId queue;
    private final Recipient recipient;
    private final Context loop;
    private volatile boolean stopped;

    // Touched on the loop alone.
    private int inFlight;
    private boolean receiving;
    private boolean failing;

    public Pump(Vertx vertx, EventService events, Errands errands, QueueId queue, Recipient recipient) {
        this.events = events;
        this.errands = errands;
        this.queue = queue;
        this.recipient = recipient;
        this.loop = EventLoops.newContext(vertx);
    }

    public void start() {
        onLoop(this::receive);
    }

    /** Deliveries that have begun go on as errands. */
    public void stop() {
        stopped = true;
    }

    /** Doubles from a second to an hour. Jitter adds up to a fifth, and at the cap takes as much away. */
    static long backOff(int attempt, double random) {
        long doubled = FIRST_RETRY_MS << Math.min(attempt - 1, Integer.SIZE);
        return Math.round(doubled < LAST_RETRY_MS ? doubled * (1 + random / 5) : LAST_RETRY_MS * (1 - random / 5));
    }

    private void receive() {
        if (stopped || receiving || inFlight == MAX_IN_FLIGHT) {
            return;
        }
        receiving = true;
        events.receive(queue, MAX_IN_FLIGHT - inFlight, EventService.DEFAULT_LEASE, new Wait(WAIT_MS))
                .onSuccess(taken -> onLoop(() -> received(taken)))
                .onFailure(outage ->
                        onLoop(() -> loop.owner().setTimer(PAUSE_AFTER_FAILURE_MS, id -> received(List.of()))));
    }

    private void received(List<Event> taken) {
        receiving = false;
        inFlight += taken.size();
        for (Event event : taken) {
            errands.track(deliver(event))
                    .onComplete(ended -> onLoop(() -> {
                        inFlight--;
                        receive();
                    }));
        }
        receive();
    }

    /** If the store misses the outcome, the lease runs out and the event comes again. */
    private Future<?> deliver(Event event) {
        return Future.succeededFuture(event)
                .compose(first -> recipient.deliver(first).mapEmpty())
                .transform(delivery -> {
                    if (delivery.succeeded()) {
                        onLoop(this::noteSuccess);
                        return events.acknowledge(queue, List.of(event.id())).mapEmpty();
                    }
                    String error = brief(delivery.cause());
                    onLoop(() -> noteFailure(error));
                    long delay =
                            backOff(event.attempt(), ThreadLocalRandom.current().nextDouble());
                    return events.retryLater(event, error, delay).mapEmpty();
                });
    }

    private void noteSuccess() {
        if (failing) {
            failing = false;
            LOG.infof("Queue %s of tenant %s is delivered again", queue.name(), queue.tenant());
        }
    }

    private void noteFailure(String error) {
        if (!failing) {
            failing = true;
            LOG.warnf(
                    "Queue %s of tenant %s cannot be delivered, and is retried: %s",
                    queue.name(), queue.tenant(), error);
        }
    }

    private static String brief(Throwable failure) {
        String text =
                (failure.getMessage() == null ? failure.toString() : failure.getMessage()).replaceAll("\\p{Cc}", " ");
        return text.length() > MAX_ERROR_LENGTH ? text.substring(0, MAX_ERROR_LENGTH) : text;
    }

    private void onLoop(Runnable step) {
        loop.runOnContext(ignored -> step.run());
    }
}
