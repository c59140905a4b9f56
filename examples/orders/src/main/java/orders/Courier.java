package orders;

import io.oncegate.SafeRetry;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import org.eclipse.microprofile.rest.client.inject.RegisterRestClient;

/** The courier honours Idempotency-Key, so a booking that may have arrived can be sent again. */
@RegisterRestClient(configKey = "courier")
public interface Courier {
    record Pickup(String order) {}

    @POST
    @Path("/pickups")
    @SafeRetry(idempotent = true)
    void book(Pickup pickup);
}
