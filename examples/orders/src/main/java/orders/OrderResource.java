package orders;

import io.oncegate.Idempotent;
import io.oncegate.SubmitLock;
import jakarta.ws.rs.BadRequestException;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import java.util.UUID;

@Path("/orders")
public class OrderResource {
    private final Orders orders;
    private final Purchasing purchasing;

    public record Cart(String item) {}

    public record Receipt(String order, String charge) {}

    OrderResource(Orders orders, Purchasing purchasing) {
        this.orders = orders;
        this.purchasing = purchasing;
    }

    /** A double click places one order. The 400 releases the lock, so a corrected cart goes through at once. */
    @POST
    @SubmitLock(expire = 30, message = "Your order is on its way. 重复请求，请稍后再试")
    public Order place(Cart cart) {
        if (cart == null || cart.item() == null) {
            throw new BadRequestException();
        }
        return orders.place(cart.item());
    }

    /** The order is the key: it is charged once, and a retry gets the first receipt. */
    @POST
    @Path("/{id}/payment")
    @Idempotent(key = "id")
    public Receipt pay(String id) {
        Order order = orders.get(id);
        Receipt receipt = new Receipt(id, "ch_" + UUID.randomUUID());
        orders.move(id, Order.State.PLACED, Order.State.PAID);
        purchasing.ask(order);
        return receipt;
    }

    @GET
    @Path("/{id}")
    public Order get(String id) {
        return orders.get(id);
    }
}
