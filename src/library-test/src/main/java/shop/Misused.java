package shop;

import io.oncegate.Idempotent;
import io.oncegate.KeyResolver;
import io.oncegate.SubmitLock;
import io.quarkus.arc.Unremovable;
import io.quarkus.arc.properties.IfBuildProperty;
import io.smallrye.common.annotation.NonBlocking;
import jakarta.inject.Singleton;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import java.io.InputStream;

/** Only in the second build of this app, which must not start. */
@Path("/misused")
@IfBuildProperty(name = "shop.misused", stringValue = "true")
public class Misused {
    public static class NoBean implements KeyResolver {
        @Override
        public String resolve(Call call) {
            return "key";
        }
    }

    @Singleton
    @Unremovable
    @IfBuildProperty(name = "shop.misused", stringValue = "true")
    public static class Bean {
        @Idempotent(key = "id")
        public InputStream unreplayable(String id) {
            return InputStream.nullInputStream();
        }
    }

    @POST
    @Path("/field")
    @Idempotent(key = "order.number")
    public void noField(Order order) {}

    @POST
    @Path("/resolver")
    @Idempotent(keyResolver = NoBean.class)
    public void noResolver() {}

    @POST
    @Path("/expire")
    @SubmitLock(expire = -1)
    public void negative() {}

    @POST
    @Path("/loop")
    @SubmitLock
    @NonBlocking
    public void onEventLoop() {}
}
