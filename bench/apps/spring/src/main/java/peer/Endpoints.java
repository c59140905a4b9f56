package peer;

import java.time.Duration;
import java.util.List;
import java.util.UUID;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.data.redis.core.script.RedisScript;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

@RestController
public class Endpoints {
    // A script keeps both writes on the shared connection; executePipelined would take one of its own.
    private static final RedisScript<Long> SAVE = RedisScript.of("""
            redis.call('SET', KEYS[1], ARGV[1], 'EX', 86400)
            return redis.call('ZADD', KEYS[2], ARGV[2], ARGV[3])
            """, Long.class);

    public record NewOperation(String timeout, JsonNode data) {}

    public record Operation(String id, String state, long deadline, JsonNode data) {}

    public record Receipt(String id, String state, long deadline) {}

    private final StringRedisTemplate redis;
    private final JsonMapper json;

    public Endpoints(StringRedisTemplate redis, JsonMapper json) {
        this.redis = redis;
        this.json = json;
    }

    @SubmitLock
    @PostMapping("/v1/locks/{key}")
    public ResponseEntity<String> lock(@PathVariable String key) {
        return ResponseEntity.status(HttpStatus.CREATED).build();
    }

    @Idempotent
    @PostMapping("/v1/operations")
    public ResponseEntity<String> start(@RequestBody NewOperation request) {
        String id = UUID.randomUUID().toString();
        long deadline = System.currentTimeMillis()
                + Duration.parse("PT" + request.timeout()).toMillis();
        String stored = json.writeValueAsString(new Operation(id, "pending", deadline, request.data()));
        redis.execute(SAVE, List.of("op:" + id, "deadlines"), stored, Long.toString(deadline), id);
        return ResponseEntity.status(HttpStatus.CREATED)
                .contentType(MediaType.APPLICATION_JSON)
                .body(json.writeValueAsString(new Receipt(id, "pending", deadline)));
    }
}
