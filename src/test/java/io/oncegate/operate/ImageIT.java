package io.oncegate.operate;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.oncegate.docs.WalkThrough;
import io.oncegate.testing.Api;
import io.oncegate.testing.Child;
import io.oncegate.testing.Json;
import io.oncegate.testing.Wait;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Dockerfile.native, built by buildah on stand-ins for its base images. It needs root and GRAALVM_HOME. */
@Tag("full")
class ImageIT {
    private static final String BUILT = System.getProperty("images");
    private static final Path FOLDER =
            Path.of(BUILT == null ? "target/images" : BUILT).toAbsolutePath();
    private static final String KEY = "the-api-key";

    @Test
    void theImageRunsTheWalkThroughAsUser1001AndKeepsItsDataInAVolume() throws Exception {
        // The build takes ten minutes, so a folder that scripts/stand-in-images has filled can be named instead.
        if (BUILT == null) {
            Child.run("rm", "-rf", FOLDER.toString());
            Path log = Files.createDirectories(FOLDER).resolve("build.log");
            Process build = new ProcessBuilder("scripts/stand-in-images", FOLDER.toString())
                    .redirectErrorStream(true)
                    .redirectOutput(log.toFile())
                    .start();
            assertThat(build.waitFor()).as("the build; see %s", log).isZero();
        }
        String container = Child.run(buildah("from", "--pull-never", "localhost/oncegate"));
        JsonNode image = Json.parse(Child.run(buildah("inspect", container))).at("/Docker/config");
        assertThat(image.at("/Volumes").has("/data")).isTrue();

        Child keyless = run(container, image);
        assertThat(keyless.awaitExit()).isNotZero();
        assertThat(keyless.output()).contains("ONCEGATE_API_KEY");

        for (int start = 1; start <= 2; start++) {
            int port = ApiServer.freePort();
            Child running = run(
                    container,
                    image,
                    "--env=ONCEGATE_API_KEY=" + KEY,
                    "--env=QUARKUS_HTTP_HOST=127.0.0.1",
                    "--env=QUARKUS_HTTP_PORT=" + port);
            try {
                Wait.until(running::output, log -> log.contains("Listening on") || running.hasEnded());
                assertThat(running.output()).contains("Listening on");
                if (start == 1) {
                    WalkThrough.passesOn(port, KEY);
                }
                new Api(URI.create("http://127.0.0.1:" + port))
                        .as(KEY)
                        .get("/v1/claims/pay-order-7")
                        .has("{'state': 'completed'}");
            } finally {
                ProcessHandle.of(running.pid())
                        .ifPresent(own -> own.descendants().forEach(ProcessHandle::destroyForcibly));
                running.kill();
            }
        }
        // buildah keeps the volumes that an image declares beside the container's own files.
        assertThat(Child.run("find", FOLDER.toString(), "-path", "*/buildah-volumes/*/oncegate.db", "-printf", "%U\\n")
                        .lines())
                .containsOnly("1001");
    }

    private static Child run(String container, JsonNode image, String... options) {
        List<String> command = new ArrayList<>(List.of(buildah("run", "--isolation=chroot")));
        command.addAll(List.of(options));
        command.addAll(List.of(container, image.at("/Entrypoint/0").asText()));
        return Child.start(new ProcessBuilder(command));
    }

    private static String[] buildah(String... arguments) {
        List<String> command = new ArrayList<>(List.of(
                "buildah", "--storage-driver=vfs", "--root=" + FOLDER + "/storage", "--runroot=" + FOLDER + "/run"));
        command.addAll(List.of(arguments));
        return command.toArray(String[]::new);
    }
}
