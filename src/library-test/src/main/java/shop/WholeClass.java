package shop;

import io.oncegate.Idempotent;
import io.oncegate.SubmitLock;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Inject;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Response;
import java.util.concurrent.CompletionStage;

/** Annotations on classes whose methods call each other. */
public abstract class WholeClass {
    @Inject
    Work work;

    @Path("/locked-class")
    @SubmitLock(expire = 600)
    public static class Locked extends WholeClass {}

    @Path("/idempotent-class")
    @Idempotent
    public static class Once extends WholeClass {}

    @POST
    @Path("/blocking")
    public Response blocking() {
        prepare(1);
        prepare(2);
        return work.blocking();
    }

    @POST
    @Path("/uni")
    public Uni<Response> uni() {
        return prepareLater().chain(this::prepareLater).chain(work::uni);
    }

    @POST
    @Path("/stage")
    public CompletionStage<Response> stage() {
        return uni().subscribeAsCompletionStage();
    }

    public void prepare(int step) {}

    public Uni<Void> prepareLater() {
        return Uni.createFrom().voidItem();
    }
}
