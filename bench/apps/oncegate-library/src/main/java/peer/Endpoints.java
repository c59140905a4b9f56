package peer;

import com.fasterxml.jackson.databind.JsonNode;
import io.oncegate.Idempotent;
import io.oncegate.NewOperation;
import io.oncegate.Operations;
import io.oncegate.SubmitLock;
import io.smallrye.mutiny.Uni;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import java.time.Duration;
import java.util.UUID;
import org.jboss.resteasy.reactive.ResponseStatus;

/** What the quarkus peer serves, with annotations in place of its hand-written guards. */
@Path("/v1")
public class Endpoints {
    public record Request(String timeout, JsonNode data) {}

    public record Receipt(String id, String state, long deadline) {}

    private final Operations operations;

    public Endpoints(Operations operations) {
        this.operations = operations;
    }

    @POST
    @Path("/locks/{key}")
    @SubmitLock
    @ResponseStatus(201)
    public Uni<Void> lock() {
        return Uni.createFrom().voidItem();
    }

    @POST
    @Path("/operations")
    @Idempotent
    @ResponseStatus(201)
    public Uni<Receipt> start(Request request) {
        NewOperation asked = NewOperation.within(Duration.parse("PT" + request.timeout()))
                .withId(UUID.randomUUID().toString())
                .withData(request.data());
        return operations
                .createAsync(asked)
                .map(made -> new Receipt(made.id(), "pending", made.deadline().toEpochMilli()));
    }
}
