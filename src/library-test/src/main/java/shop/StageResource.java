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
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import org.jboss.resteasy.reactive.RestForm;
import org.jboss.resteasy.reactive.multipart.FileUpload;

/** One of three resources that differ only in their return type. */
@Path("/stage")
public class StageResource {
    @Inject
    Work work;

    @POST
    @Path("/lock/{any}")
    @SubmitLock(expire = 10, timeUnit = TimeUnit.MINUTES, message = "重复请求，请稍后再试")
    public CompletionStage<Response> lock() {
        return work.stage();
    }

    @POST
    @Path("/brief")
    @SubmitLock(expire = 2)
    public CompletionStage<Response> brief() {
        return work.stage();
    }

    @POST
    @Path("/content")
    @SubmitLock(expire = 600, byContent = true)
    public CompletionStage<Response> byContent(String body) {
        return work.stage();
    }

    @POST
    @Path("/pay/{any}")
    @Idempotent
    public CompletionStage<Response> pay(String body) {
        Work.requireBody(body != null);
        return work.stage();
    }

    @POST
    @Path("/upload")
    @Idempotent
    public CompletionStage<Response> upload(@RestForm FileUpload file) {
        Work.requireBody(file.size() > 0);
        return work.stage();
    }

    @POST
    @Path("/form")
    @Idempotent
    public CompletionStage<Response> form(@RestForm String amount) {
        Work.requireBody(amount != null);
        return work.stage();
    }

    @POST
    @Path("/optional")
    @Idempotent(required = false)
    public CompletionStage<Response> optional() {
        return work.stage();
    }

    @POST
    @Path("/takeover")
    @Idempotent(takeover = true)
    public CompletionStage<Response> takeover() {
        return work.stage();
    }

    @POST
    @Path("/short")
    @Idempotent(timeout = 500, timeUnit = TimeUnit.MILLISECONDS)
    public CompletionStage<Response> forgetful() {
        return work.stage();
    }

    @POST
    @Path("/refuse")
    @Idempotent(replay = false, message = "请勿重复提交")
    public CompletionStage<Response> refuse() {
        return work.stage();
    }

    @POST
    @Path("/release")
    @Idempotent(releaseOn = Work.NothingDone.class)
    public CompletionStage<Response> release() {
        return work.stage();
    }

    @POST
    @Path("/field")
    @Idempotent(key = "order.id")
    public CompletionStage<Response> byField(Order order) {
        return order.paidBy(work).stage();
    }

    @POST
    @Path("/arguments")
    @Idempotent(keyResolver = KeyResolver.Arguments.class)
    public CompletionStage<Response> byArguments(Order order, UriInfo uri) {
        return order.paidBy(work).stage();
    }

    @POST
    @Path("/caller")
    @Idempotent(keyResolver = KeyResolver.CallerAndArguments.class)
    public CompletionStage<Response> byCaller(Order order) {
        return order.paidBy(work).stage();
    }

    @POST
    @Path("/resolver")
    @Idempotent(keyResolver = DeliveryId.class, key = "X-Delivery")
    public CompletionStage<Response> byResolver() {
        return work.stage();
    }

    @POST
    @Path("/both")
    @Idempotent
    @SubmitLock(expire = 600)
    public CompletionStage<Response> both() {
        return work.stage();
    }

    @POST
    @Path("/secured-lock")
    @RolesAllowed("buyer")
    @SubmitLock(expire = 600)
    public CompletionStage<Response> securedLock() {
        return work.stage();
    }

    @POST
    @Path("/secured-pay")
    @RolesAllowed("buyer")
    @Idempotent
    public CompletionStage<Response> securedPay() {
        return work.stage();
    }
}
