package io.oncegate.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.restassured.RestAssured;
import io.restassured.specification.RequestSpecification;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublisher;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** A client of one service. It sends paths and bodies exactly as given, and never retries. */
public record Api(URI base, Map<String, String> headers, Check check) {
    /** Looks at every answer that a client gets. */
    public interface Check {
        void check(String method, String target, Answer answer);
    }

    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    public Api(URI base) {
        this(base, Map.of());
    }

    public Api(URI base, Map<String, String> headers) {
        this(base, headers, (method, target, answer) -> {});
    }

    /** A key, id, queue name or token that no other test uses. */
    public static String fresh() {
        return UUID.randomUUID().toString();
    }

    public static String encoded(String text) {
        return URLEncoder.encode(text, UTF_8).replace("+", "%20");
    }

    public Api as(String apiKey) {
        return with("Authorization", "Bearer " + apiKey);
    }

    public Api with(String header, String value) {
        var more = new HashMap<>(headers);
        more.put(header, value);
        return new Api(base, Map.copyOf(more), check);
    }

    /** The same client in rest-assured's words. */
    public RequestSpecification given() {
        return RestAssured.given()
                .baseUri(base.toString())
                .port(base.getPort())
                .headers(headers)
                .contentType("application/json");
    }

    public Answer get(String path) {
        return send("GET", path, BodyPublishers.noBody());
    }

    public Answer delete(String path) {
        return send("DELETE", path, BodyPublishers.noBody());
    }

    public Answer post(String path) {
        return send("POST", path, BodyPublishers.noBody());
    }

    /** Posts JSON that is written as for {@link Json#json}. */
    public Answer post(String path, String template, Object... values) {
        return postAs("application/json", path, Json.json(template, values));
    }

    public Answer postAs(String contentType, String path, String body) {
        return with("Content-Type", contentType).send("POST", path, BodyPublishers.ofString(body));
    }

    public Answer send(String method, String path, BodyPublisher body) {
        var request = HttpRequest.newBuilder(URI.create(base + path))
                .method(method, body)
                .timeout(Wait.PATIENCE);
        headers.forEach(request::header);
        try {
            var response = HTTP.send(request.build(), BodyHandlers.ofString());
            var answer = new Answer(response.statusCode(), response.headers(), response.body());
            check.check(method, path, answer);
            return answer;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        }
    }

    /** The items of all pages of a list. */
    public List<JsonNode> all(String path, String field) {
        Answer page = get(path).is(200);
        var items = new ArrayList<>(page.list(field));
        while (page.json().has("next")) {
            page = get(path + (path.contains("?") ? "&" : "?") + "cursor=" + encoded(page.text("next")));
            items.addAll(page.is(200).list(field));
        }
        return items;
    }
}
