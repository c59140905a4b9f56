package orders;

import io.oncegate.Idempotent;
import jakarta.inject.Singleton;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import org.eclipse.microprofile.rest.client.inject.RestClient;

/** Books one pickup for an order. It needs {@code quarkus.rest-client.courier.url}. */
@Singleton
@Path("/pickups/{id}")
public class Shipping {
    private final Courier courier;

    Shipping(@RestClient Courier courier) {
        this.courier = courier;
    }

    @POST
    @Idempotent(key = "id")
    public void book(String id) {
        courier.book(new Courier.Pickup(id));
    }
}
