package orders;

import jakarta.inject.Singleton;
import jakarta.ws.rs.NotFoundException;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

/** Stands in for a database. */
@Singleton
class Orders {
    private final Map<String, Order> byId = new ConcurrentHashMap<>();

    Order place(String item) {
        Order order = new Order(UUID.randomUUID().toString(), item, Order.State.PLACED);
        byId.put(order.id(), order);
        return order;
    }

    Order get(String id) {
        return Optional.ofNullable(byId.get(id)).orElseThrow(NotFoundException::new);
    }

    /** Changes only an order that is in the first state, so it is harmless to repeat. */
    void move(String id, Order.State from, Order.State to) {
        byId.computeIfPresent(id, (same, order) -> order.state() == from ? new Order(id, order.item(), to) : order);
    }
}
