package shop;

import io.oncegate.Idempotent;
import io.oncegate.KeyResolver;
import io.oncegate.SubmitLock;
import io.smallrye.mutiny.Uni;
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
@Path("/uni")
public class UniResource {
    @Inject
    Work work;

    @POST
    @Path("/lock/{any}")
    @SubmitLock(expire = 10, timeUnit = TimeUnit.MINUTES, message = "重复请求，请稍后再试")
    public Uni<Response> lock() {
        return work.uni();
    }

    @POST
    @Path("/brief")
    @SubmitLock(expire = 2)
    public Uni<Response> brief() {
        return work.uni();
    }

    @POST
    @Path("/content")
    @SubmitLock(expire = 600, byContent = true)
    public Uni<Response> byContent(String body) {
        return work.uni();
    }

    @POST
    @Path("/pay/{any}")
    @Idempotent
    public Uni<Response> pay(String body) {
        Work.requireBody(body != null);
        return work.uni();
    }

    @POST
    @Path("/upload")
    @Idempotent
    public Uni<Response> upload(@RestForm FileUpload file) {
        Work.requireBody(file.size() > 0);
        return work.uni();
    }

    @POST
    @Path("/form")
    @Idempotent
    public Uni<Response> form(@RestForm String amount) {
        Work.requireBody(amount != null);
        return work.uni();
    }

    @POST
    @Path("/optional")
    @Idempotent(required = false)
    public Uni<Response> optional() {
        return work.uni();
    }

    @POST
    @Path("/takeover")
    @Idempotent(takeover = true)
    public Uni<Response> takeover() {
        return work.uni();
    }

    @POST
    @Path("/short")
    @Idempotent(timeout = 500, timeUnit = TimeUnit.MILLISECONDS)
    public Uni<Response> forgetful() {
        return work.uni();
    }

    @POST
    @Path("/refuse")
    @Idempotent(replay = false, message = "请勿重复提交")
    public Uni<Response> refuse() {
        return work.uni();
    }

    @POST
    @Path("/release")
    @Idempotent(releaseOn = Work.NothingDone.class)
    public Uni<Response> release() {
        return work.uni();
    }

    @POST
    @Path("/field")
    @Idempotent(key = "order.id")
    public Uni<Response> byField(Order order) {
        return order.paidBy(work).uni();
    }

    @POST
    @Path("/arguments")
    @Idempotent(keyResolver = KeyResolver.Arguments.class)
    public Uni<Response> byArguments(Order order, UriInfo uri) {
        return order.paidBy(work).uni();
    }

    @POST
    @Path("/caller")
    @Idempotent(keyResolver = KeyResolver.CallerAndArguments.class)
    public Uni<Response> byCaller(Order order) {
        return order.paidBy(work).uni();
    }

    @POST
    @Path("/resolver")
    @Idempotent(keyResolver = DeliveryId.class, key = "X-Delivery")
    public Uni<Response> byResolver() {
        return work.uni();
    }

    @POST
    @Path("/both")
    @Idempotent
    @SubmitLock(expire = 600)
    public Uni<Response> both() {
        return work.uni();
    }

    @POST
    @Path("/secured-lock")
    @RolesAllowed("buyer")
    @SubmitLock(expire = 600)
    public Uni<Response> securedLock() {
        return work.uni();
    }

    @POST
    @Path("/secured-pay")
    @RolesAllowed("buyer")
    @Idempotent
    public Uni<Response> securedPay() {
        return work.uni();
    }
}
