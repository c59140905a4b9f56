package io.oncegate.operate;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.networknt.schema.JsonSchema;
import com.networknt.schema.JsonSchemaFactory;
import com.networknt.schema.SchemaValidatorsConfig;
import com.networknt.schema.SpecVersion;
import io.oncegate.testing.Answer;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.yaml.snakeyaml.Yaml;

/** Holds answers against openapi.yaml, more strictly than a client would: a field that it does not name is a fault. */
public final class ApiDescription {
    static final JsonNode DOCUMENT = new ObjectMapper()
            .valueToTree(new Yaml().load(ApiDescription.class.getResourceAsStream("/io/oncegate/api/openapi.yaml")));

    private static final Map<String, JsonSchema> SCHEMAS = new ConcurrentHashMap<>();

    private ApiDescription() {}

    public static void check(String method, String target, Answer answer) {
        if (!target.startsWith("/v1/")) {
            return;
        }
        JsonNode call = describedCall(method, target.replaceFirst("\\?.*", ""));
        if (call.isMissingNode()) {
            assertThat(answer.status())
                    .as("%s %s is not described", method, target)
                    .isIn(400, 401, 404, 405, 413);
            return;
        }
        JsonNode response = resolved(call.path("responses").path(String.valueOf(answer.status())));
        assertThat(response.isMissingNode())
                .as("%s is not described for %s %s", answer, method, target)
                .isFalse();
        if (!response.has("content")) {
            assertThat(answer.body()).as("the body of %s", answer).isEmpty();
            return;
        }
        JsonNode content =
                response.get("content").path(answer.header("Content-Type").replaceFirst(";.*", ""));
        assertThat(content.isMissingNode())
                .as("the media type of %s is not described", answer)
                .isFalse();
        assertThat(faults(content.at("/schema/$ref").asText(), answer.json()))
                .as("faults of %s", answer)
                .isEmpty();
        if (content.has("examples")) {
            assertThat(content.get("examples").findValuesAsText("type"))
                    .as("the problems of %s %s", method, target)
                    .contains(answer.text("type"));
        }
    }

    static Set<?> faults(String reference, JsonNode value) {
        return SCHEMAS.computeIfAbsent(reference, ApiDescription::strictSchema).validate(value);
    }

    /** Each as "METHOD /path". */
    static List<String> calls() {
        List<String> calls = new ArrayList<>();
        DOCUMENT.get("paths")
                .properties()
                .forEach(path -> path.getValue()
                        .fieldNames()
                        .forEachRemaining(method -> calls.add(method.toUpperCase(Locale.ROOT) + " " + path.getKey())));
        return calls;
    }

    private static JsonNode describedCall(String method, String path) {
        for (var described : DOCUMENT.get("paths").properties()) {
            if (path.matches(described.getKey().replaceAll("\\{\\w+}", "[^/]+") + "/?")) {
                return described.getValue().path(method.toLowerCase(Locale.ROOT));
            }
        }
        return DOCUMENT.path("none");
    }

    private static JsonNode resolved(JsonNode node) {
        return node.has("$ref") ? DOCUMENT.at(node.get("$ref").asText().substring(1)) : node;
    }

    private static JsonSchema strictSchema(String reference) {
        ObjectNode schemas = DOCUMENT.at("/components/schemas").deepCopy();
        for (JsonNode schema : schemas) {
            ((ObjectNode) schema).put("additionalProperties", !schema.has("properties"));
            schema.findParents("example").forEach(parent -> ((ObjectNode) parent).remove("example"));
        }
        String root = "{\"$ref\": \"" + reference + "\", \"$defs\": " + schemas + "}";
        return JsonSchemaFactory.getInstance(SpecVersion.VersionFlag.V202012)
                .getSchema(
                        root.replace("#/components/schemas/", "#/$defs/"),
                        SchemaValidatorsConfig.builder()
                                .formatAssertionsEnabled(true)
                                .build());
    }
}
