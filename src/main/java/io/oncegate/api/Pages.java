package io.oncegate.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.vertx.core.buffer.Buffer;
import io.vertx.core.json.JsonObject;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.constructor.SafeConstructor;

/** The fixed files that need no API key: the console and the API's description. */
@Singleton
class Pages {
    private static final String POLICY = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self';"
            + " img-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
            + " require-trusted-types-for 'script'";

    private static final String DESCRIPTION = "openapi.yaml";

    private volatile @Nullable Buffer descriptionAsJson;

    void install(@Observes Router router) {
        router.get("/console/console.js").handler(page -> send(page, "text/javascript", file("console/console.js")));
        router.get("/console/console.css").handler(page -> send(page, "text/css", file("console/console.css")));
        router.get("/console/icon.svg").handler(page -> send(page, "image/svg+xml", file("console/icon.svg")));
        router.get("/console").handler(Pages::console);
        router.get("/q/openapi").handler(page -> describe(page, wantsJson(page)));
        router.get("/q/openapi.json").handler(page -> describe(page, true));
        router.get("/q/openapi.yaml").handler(page -> describe(page, false));
    }

    /** The page's links are relative, so that it works under a proxy's prefix; they need the slash. */
    private static void console(RoutingContext page) {
        if (page.normalizedPath().endsWith("/")) {
            send(page, "text/html", file("console/index.html"));
        } else {
            page.redirect("console/");
        }
    }

    private static boolean wantsJson(RoutingContext page) {
        String format = page.queryParams().get("format");
        String accept = page.request().getHeader("Accept");
        return format == null ? accept != null && accept.contains("application/json") : format.equalsIgnoreCase("json");
    }

    private void describe(RoutingContext page, boolean asJson) {
        if (!asJson) {
            send(page, "application/yaml", file(DESCRIPTION));
            return;
        }
        Buffer json = descriptionAsJson;
        if (json == null) {
            Map<String, Object> tree = new Yaml(new SafeConstructor(new LoaderOptions()))
                    .load(file(DESCRIPTION).toString(UTF_8));
            json = new JsonObject(tree).toBuffer();
            descriptionAsJson = json;
        }
        send(page, "application/json", json);
    }

    private static void send(RoutingContext page, String type, Buffer content) {
        page.response()
                .putHeader("Content-Type", type + "; charset=utf-8")
                .putHeader("Content-Security-Policy", POLICY)
                .putHeader("X-Content-Type-Options", "nosniff")
                .putHeader("Referrer-Policy", "same-origin")
                .putHeader("Cache-Control", "no-cache")
                .end(content);
    }

    private static Buffer file(String name) {
        try (InputStream file = requireNonNull(Pages.class.getResourceAsStream(name))) {
            return Buffer.buffer(file.readAllBytes());
        } catch (IOException unreadable) {
            throw new UncheckedIOException(unreadable);
        }
    }
}
