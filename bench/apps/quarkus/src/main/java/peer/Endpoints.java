package peer;

import static io.vertx.mutiny.redis.client.Command.GET;
import static io.vertx.mutiny.redis.client.Command.SET;
import static io.vertx.mutiny.redis.client.Command.ZADD;
import static io.vertx.mutiny.redis.client.Request.cmd;

import com.fasterxml.jackson.databind.JsonNode;
import io.smallrye.mutiny.Uni;
import io.vertx.core.json.Json;
import io.vertx.mutiny.redis.client.Redis;
import io.vertx.mutiny.redis.client.Request;
import io.vertx.mutiny.redis.client.Response;
import jakarta.ws.rs.HeaderParam;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.MediaType;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import org.jboss.resteasy.reactive.RestResponse;
import org.jboss.resteasy.reactive.RestResponse.Status;

@Path("/v1")
public class Endpoints {
    private static final String IN_PROGRESS = "in-progress";
    private static final long LOCK_TTL_MS = 2_000;
    private static final long LEASE_MS = 30_000;
    private static final long RECORD_TTL_MS = 86_400_000;

    public record NewOperation(String timeout, JsonNode data) {}

    public record Operation(String id, String state, long deadline, JsonNode data) {}

    public record Receipt(String id, String state, long deadline) {}

    private final Redis redis;

    public Endpoints(Redis redis) {
        this.redis = redis;
    }

    @POST
    @Path("/locks/{key}")
    public Uni<RestResponse<Void>> lock(String key) {
        return claim("lock:" + key, "1", LOCK_TTL_MS)
                .map(won -> RestResponse.status(won ? Status.CREATED : Status.CONFLICT));
    }

    @POST
    @Path("/operations")
    @Produces(MediaType.APPLICATION_JSON)
    public Uni<RestResponse<String>> start(@HeaderParam("Idempotency-Key") String header, NewOperation request) {
        String key = "idem:" + header;
        return claim(key, IN_PROGRESS, LEASE_MS)
                .chain(won -> won
                        ? runAndStore(key, request)
                        : redis.send(cmd(GET).arg(key)).map(Endpoints::replay));
    }

    private Uni<Boolean> claim(String key, String value, long ttlMillis) {
        return redis.send(cmd(SET).arg(key).arg(value).arg("NX").arg("PX").arg(ttlMillis))
                .map(Objects::nonNull);
    }

    private Uni<RestResponse<String>> runAndStore(String key, NewOperation request) {
        return save(request)
                .call(body -> redis.send(set(key, body)))
                .map(body -> RestResponse.status(Status.CREATED, body));
    }

    private Uni<String> save(NewOperation request) {
        String id = UUID.randomUUID().toString();
        long deadline = System.currentTimeMillis()
                + Duration.parse("PT" + request.timeout()).toMillis();
        return redis.batch(List.of(
                        set("op:" + id, Json.encode(new Operation(id, "pending", deadline, request.data()))),
                        cmd(ZADD).arg("deadlines").arg(deadline).arg(id)))
                .replaceWith(Json.encode(new Receipt(id, "pending", deadline)));
    }

    private static Request set(String key, String value) {
        return cmd(SET).arg(key).arg(value).arg("PX").arg(RECORD_TTL_MS);
    }

    private static RestResponse<String> replay(Response stored) {
        String body = stored == null ? IN_PROGRESS : stored.toString();
        return IN_PROGRESS.equals(body)
                ? RestResponse.status(Status.CONFLICT)
                : RestResponse.status(Status.CREATED, body);
    }
}
