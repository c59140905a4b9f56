package io.oncegate.operate;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.oncegate.testing.Api;
import io.oncegate.testing.Child;
import io.oncegate.testing.Service;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.yaml.snakeyaml.Yaml;

@Execution(ExecutionMode.CONCURRENT)
class OpenApiIT {
    private static final Path JDK = Path.of(System.getProperty("java.home"), "bin");

    @Test
    void theDescriptionNeedsNoKeyAndComesAsYamlOrJson() {
        try (Service service =
                Service.unconfigured().set("oncegate.api-key", "secret").start()) {
            Api api = service.api();
            JsonNode yaml = new ObjectMapper()
                    .valueToTree(new Yaml().load(api.get("/q/openapi").is(200).body()));

            assertThat((Object) yaml)
                    .isEqualTo(ApiDescription.DOCUMENT)
                    .isEqualTo(api.get("/q/openapi?format=json").json())
                    .isEqualTo(api.with("Accept", "application/json")
                            .get("/q/openapi")
                            .json());
        }
    }

    @Test
    @Tag("tools")
    void aGeneratedClientRunsTheWalkThrough(@TempDir Path folder) throws IOException {
        try (Service service = Service.unconfigured().start()) {
            Path description = Files.writeString(
                    folder.resolve("openapi.yaml"),
                    service.api().get("/q/openapi").body());
            Child.run(
                    JDK + "/java",
                    "-XX:TieredStopAtLevel=1",
                    "-jar",
                    "target/tools/openapi-generator-cli.jar",
                    "generate",
                    "-g",
                    "java",
                    "-i",
                    description.toString(),
                    "-o",
                    folder.toString(),
                    "--global-property=apis,models,supportingFiles,apiTests=false,modelTests=false,apiDocs=false,modelDocs=false",
                    "--additional-properties=library=native,useJakartaEe=true,openApiNullable=false,"
                            + "invokerPackage=client,apiPackage=client.api,modelPackage=client.model");
            String classPath = folder + File.pathSeparator + System.getProperty("java.class.path");
            Child.run(
                    JDK + "/javac",
                    "-J-XX:TieredStopAtLevel=1",
                    "-proc:none",
                    "-d",
                    folder.toString(),
                    "-cp",
                    classPath,
                    "-sourcepath",
                    folder + "/src/main/java",
                    "src/test/resources/generated-client/WalkThrough.java");

            assertThat(Child.run(
                                    JDK + "/java",
                                    "-cp",
                                    classPath,
                                    "WalkThrough",
                                    service.api().base().toString())
                            .lines())
                    .containsExactly(
                            "checkout-cart-7",
                            "409",
                            "409",
                            "completed",
                            "{charge=ch_1}",
                            "pending",
                            "operation.timed-out",
                            "0");
        }
    }
}
