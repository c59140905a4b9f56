package shop;

import io.oncegate.DuplicateSubmitException;
import io.oncegate.SubmitLock;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import org.jboss.resteasy.reactive.RestResponse;
import org.jboss.resteasy.reactive.server.ServerExceptionMapper;

@Path("/envelope")
public class EnvelopeResource {
    public record Envelope(int code, String msg) {}

    @POST
    @SubmitLock(expire = 600, message = "重复请求，请稍后再试")
    public Envelope submit() {
        return new Envelope(0, "ok");
    }

    @ServerExceptionMapper
    public RestResponse<Envelope> duplicate(DuplicateSubmitException refused) {
        return RestResponse.ok(new Envelope(refused.code(), refused.getMessage()));
    }
}
