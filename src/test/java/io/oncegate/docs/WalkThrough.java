package io.oncegate.docs;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.oncegate.testing.Child;
import io.oncegate.testing.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

/** The README's walk-through, run as a reader would paste it. */
public final class WalkThrough {
    private static final Pattern BLOCK = Pattern.compile("<!-- walk-through -->\n```sh\n(.*?)```", Pattern.DOTALL);

    private WalkThrough() {}

    public static void passesOn(int port, String apiKey) throws IOException {
        String script = BLOCK.matcher(Files.readString(Path.of("README.md")))
                .results()
                .map(block -> block.group(1))
                .collect(joining());
        String output =
                Child.run("env", "QUARKUS_HTTP_PORT=" + port, "ONCEGATE_API_KEY=" + apiKey, "sh", "-ec", script);

        List<String> lines = output.lines().toList();
        assertThat(lines)
                .as(output)
                .map(line -> line.substring(line.length() - 3))
                .containsExactly("201", "409", "409", "200", "200", "201", "200", "204");
        assertThat(lines.get(1)).contains("duplicate-submit");
        assertThat(lines.get(2)).contains("in-progress");
        assertThat(lines.get(4)).contains("ch_1");
        assertThat(Json.parse(lines.get(6)).at("/events/0/type").asText()).isEqualTo("operation.timed-out");
    }
}
