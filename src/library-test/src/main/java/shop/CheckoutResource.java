package shop;

import io.oncegate.Idempotent;
import jakarta.inject.Inject;
import jakarta.ws.rs.core.Response;

public class CheckoutResource implements Checkout {
    @Inject
    Work work;

    @Override
    @Idempotent
    public Response pay(String body) {
        return work.blocking();
    }
}
