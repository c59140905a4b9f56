package shop;

import io.oncegate.KeyResolver;
import jakarta.inject.Singleton;

@Singleton
public class DeliveryId implements KeyResolver {
    @Override
    public String resolve(Call call) {
        return call.header(call.key());
    }
}
