package io.oncegate.testing;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.net.http.HttpHeaders;
import java.time.Instant;
import java.util.List;

/** An HTTP answer, with the assertions that most tests make of one. */
public record Answer(int status, HttpHeaders headers, String body) {
    public Answer is(int expected) {
        assertThat(status).as("the status of %s", this).isEqualTo(expected);
        return this;
    }

    /** Asserts that it is the RFC 9457 problem of that name. */
    public Answer isProblem(int expected, String name) {
        is(expected);
        assertThat(header("Content-Type")).as("the type of %s", this).startsWith("application/problem+json");
        assertThat(text("detail")).isNotBlank();
        return has("{'type': 'urn:oncegate:%s', 'status': %s}", name, expected);
    }

    /** Asserts that it is {@code invalid-request}, and names the cause. */
    public void isInvalid(String cause) {
        assertThat(isProblem(400, "invalid-request").text("detail")).contains(cause);
    }

    /** Asserts that it has these fields with these values; it may have others. */
    public Answer has(String template, Object... values) {
        JsonNode actual = json();
        for (var field : Json.tree(template, values).properties()) {
            assertThat((Object) actual.get(field.getKey()))
                    .as("%s in %s", field.getKey(), this)
                    .isEqualTo(field.getValue());
        }
        return this;
    }

    public Answer lacks(String... fields) {
        assertThat(json().fieldNames())
                .toIterable()
                .as("the fields of %s", this)
                .doesNotContain(fields);
        return this;
    }

    public JsonNode json() {
        return Json.parse(body);
    }

    /** The text at a path such as {@code token} or {@code operation/state}, which must be there. */
    public String text(String path) {
        return at(path).asText();
    }

    public Instant instant(String path) {
        return Instant.parse(text(path));
    }

    public List<JsonNode> list(String path) {
        return Json.items(at(path));
    }

    public String header(String name) {
        return headers.firstValue(name).orElse(null);
    }

    @Override
    public String toString() {
        return status + " " + (body.length() > 600 ? body.substring(0, 600) + "..." : body);
    }

    private JsonNode at(String path) {
        JsonNode node = json().at("/" + path);
        assertThat(node.isMissingNode()).as("%s is missing in %s", path, this).isFalse();
        return node;
    }
}
