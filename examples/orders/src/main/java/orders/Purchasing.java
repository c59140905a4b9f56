package orders;

import io.oncegate.Idempotent;
import io.oncegate.NewOperation;
import io.oncegate.OperationEvent;
import io.oncegate.Operations;
import io.quarkus.logging.Log;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.time.Duration;

/** Asks the supplier, and closes the order if no answer comes in time. */
@Singleton
class Purchasing {
    private static final Duration PATIENCE = Duration.ofSeconds(4);

    private final Operations operations;
    private final Orders orders;
    private final Supplier supplier;

    Purchasing(Operations operations, Orders orders, Supplier supplier) {
        this.operations = operations;
        this.orders = orders;
        this.supplier = supplier;
    }

    /** The deadline is stored before the supplier is asked, so no crash can leave a silence unreported. */
    @Idempotent(key = "order.id")
    void ask(Order order) {
        operations.create(
                NewOperation.within(PATIENCE).withId(order.id()).withData(order).notifyAlways());
        supplier.request(order.item())
                .thenCompose(
                        answer -> operations.completeAsync(order.id(), answer).subscribeAsCompletionStage())
                .exceptionally(failure -> {
                    Log.infof("The supplier's answer did not confirm order %s: %s", order.id(), failure.getMessage());
                    return null;
                });
    }

    void onEvent(@Observes OperationEvent event) {
        Order order = event.operation().data().as(Order.class);
        switch (event.type()) {
            case COMPLETED -> orders.move(order.id(), Order.State.PAID, Order.State.CONFIRMED);
            case TIMED_OUT, FAILED, CANCELLED -> orders.move(order.id(), Order.State.PAID, Order.State.CLOSED);
            case LATE_RESULT -> Log.warnf("Order %s is closed: send back the %s", order.id(), order.item());
        }
    }
}
