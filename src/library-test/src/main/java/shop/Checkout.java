package shop;

import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Response;

/** A resource as an API generator declares it. */
@Path("/checkout")
public interface Checkout {
    @POST
    Response pay(String body);
}
