package shop;

import io.oncegate.Idempotent;
import io.oncegate.KeyResolver;
import io.oncegate.SubmitLock;
import jakarta.annotation.security.RolesAllowed;
import jakarta.inject.Inject;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.core.UriInfo;
import java.util.concurrent.TimeUnit;
import org.jboss.resteasy.reactive.RestForm;
import org.jboss.resteasy.reactive.multipart.FileUpload;

/** One of three resources that differ only in their return type. */
@Path("/blocking")
public class BlockingResource {
    @Inject
    Work work;

    @POST
    @Path("/lock/{any}")
    @SubmitLock(expire = 10, timeUnit = TimeUnit.MINUTES, message = "重复请求，请稍后再试")
    public Response lock() {
        return work.blocking();
    }

    @POST
    @Path("/brief")
    @SubmitLock(expire = 2)
    public Response brief() {
        return work.blocking();
    }

    @POST
    @Path("/content")
    @SubmitLock(expire = 600, byContent = true)
    public Response byContent(String body) {
        return work.blocking();
    }

    @POST
    @Path("/pay/{any}")
    @Idempotent
    public Response pay(String body) {
        Work.requireBody(body != null);
        return work.blocking();
    }

    @POST
    @Path("/upload")
    @Idempotent
    public Response upload(@RestForm FileUpload file) {
        Work.requireBody(file.size() > 0);
        return work.blocking();
    }

    @POST
    @Path("/form")
    @Idempotent
    public Response form(@RestForm String amount) {
        Work.requireBody(amount != null);
        return work.blocking();
    }

    @POST
    @Path("/optional")
    @Idempotent(required = false)
    public Response optional() {
        return work.blocking();
    }

    @POST
    @Path("/takeover")
    @Idempotent(takeover = true)
    public Response takeover() {
        return work.blocking();
    }

    @POST
    @Path("/short")
    @Idempotent(timeout = 500, timeUnit = TimeUnit.MILLISECONDS)
    public Response forgetful() {
        return work.blocking();
    }

    @POST
    @Path("/refuse")
    @Idempotent(replay = false, message = "请勿重复提交")
    public Response refuse() {
        return work.blocking();
    }

    @POST
    @Path("/release")
    @Idempotent(releaseOn = Work.NothingDone.class)
    public Response release() {
        return work.blocking();
    }

    @POST
    @Path("/field")
    @Idempotent(key = "order.id")
    public Response byField(Order order) {
        return order.paidBy(work).blocking();
    }

    @POST
    @Path("/arguments")
    @Idempotent(keyResolver = KeyResolver.Arguments.class)
    public Response byArguments(Order order, UriInfo uri) {
        return order.paidBy(work).blocking();
    }

    @POST
    @Path("/caller")
    @Idempotent(keyResolver = KeyResolver.CallerAndArguments.class)
    public Response byCaller(Order order) {
        return order.paidBy(work).blocking();
    }

    @POST
    @Path("/resolver")
    @Idempotent(keyResolver = DeliveryId.class, key = "X-Delivery")
    public Response byResolver() {
        return work.blocking();
    }

    @POST
    @Path("/both")
    @Idempotent
    @SubmitLock(expire = 600)
    public Response both() {
        return work.blocking();
    }

    @POST
    @Path("/secured-lock")
    @RolesAllowed("buyer")
    @SubmitLock(expire = 600)
    public Response securedLock() {
        return work.blocking();
    }

    @POST
    @Path("/secured-pay")
    @RolesAllowed("buyer")
    @Idempotent
    public Response securedPay() {
        return work.blocking();
    }
}
