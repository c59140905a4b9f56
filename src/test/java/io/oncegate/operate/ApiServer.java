package io.oncegate.operate;

import com.fasterxml.jackson.databind.JsonNode;
import io.oncegate.testing.Child;
import io.oncegate.testing.Json;
import io.oncegate.testing.Wait;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPairGenerator;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.UUID;

/** A real Kubernetes API server on loopback. It has no controllers and no nodes, so it admits pods but runs none. */
final class ApiServer implements AutoCloseable {
    private final Child etcd;
    private final Child server;
    private final List<String> kubectl;

    ApiServer(Path folder) throws IOException, GeneralSecurityException {
        String clients = "http://127.0.0.1:" + freePort();
        String peers = "http://127.0.0.1:" + freePort();
        int port = freePort();
        String token = UUID.randomUUID().toString();
        etcd = Child.start(new ProcessBuilder(
                "etcd",
                "--data-dir=" + folder.resolve("etcd"),
                "--unsafe-no-fsync",
                "--listen-client-urls=" + clients,
                "--advertise-client-urls=" + clients,
                "--listen-peer-urls=" + peers,
                "--initial-advertise-peer-urls=" + peers,
                "--initial-cluster=default=" + peers));
        Path key = Files.writeString(folder.resolve("key.pem"), privateKey());
        server = Child.start(new ProcessBuilder(
                "kube-apiserver",
                "--etcd-servers=" + clients,
                "--cert-dir=" + folder,
                "--secure-port=" + port,
                "--bind-address=127.0.0.1",
                "--advertise-address=127.0.0.1",
                "--endpoint-reconciler-type=none",
                "--token-auth-file=" + Files.writeString(folder.resolve("tokens"), token + ",admin,1,system:masters\n"),
                "--service-account-key-file=" + key,
                "--service-account-signing-key-file=" + key,
                "--service-account-issuer=test",
                "--service-cluster-ip-range=10.96.0.0/16",
                "--disable-admission-plugins=ServiceAccount"));
        kubectl = List.of(
                "kubectl",
                "--kubeconfig=/dev/null",
                "--cache-dir=" + folder.resolve("cache"),
                "--warnings-as-errors",
                "--server=https://127.0.0.1:" + port,
                "--token=" + token,
                "--namespace=oncegate",
                "--certificate-authority=" + folder.resolve("apiserver.crt"));
        Wait.until("the API server is ready", () -> {
            if (server.hasEnded()) {
                throw new IllegalStateException(server.output());
            }
            return Child.start(new ProcessBuilder(command("get", "--raw=/readyz")))
                            .awaitExit()
                    == 0;
        });
    }

    /** Fails on an error or a warning. */
    String kubectl(String... arguments) {
        return Child.run(command(arguments));
    }

    JsonNode get(String resource) {
        return Json.parse(kubectl("get", resource, "--output=json"));
    }

    @Override
    public void close() {
        server.kill();
        etcd.kill();
    }

    private String[] command(String... arguments) {
        List<String> command = new ArrayList<>(kubectl);
        command.addAll(List.of(arguments));
        return command.toArray(String[]::new);
    }

    private static String privateKey() throws GeneralSecurityException {
        KeyPairGenerator generator = KeyPairGenerator.getInstance("RSA");
        generator.initialize(2048);
        String encoded = Base64.getMimeEncoder()
                .encodeToString(generator.generateKeyPair().getPrivate().getEncoded());
        return "-----BEGIN PRIVATE KEY-----\n" + encoded + "\n-----END PRIVATE KEY-----\n";
    }

    static int freePort() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }
}
