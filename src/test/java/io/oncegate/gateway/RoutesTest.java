package io.oncegate.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.oncegate.RefusedException;
import java.net.URLDecoder;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RoutesTest {
    private static final List<String> PATHS = List.of("/", "/pay", "/pay/admin", "/订单");
    private static final Routes<String> ROUTES =
            new Routes<>(PATHS.stream().collect(Collectors.toMap(path -> Routes.prefix("path", path), path -> path)));

    @ParameterizedTest
    @CsvSource({
        "/, /",
        "/payment, /",
        "/pay, /pay",
        "/pay/, /pay",
        "/pay/admin/x, /pay/admin",
        "/pay;jsessionid=1, /pay",
        "/p%61y/x, /pay",
        "/pay/a%2Fb, /pay",
        "/pay/x//y, /pay",
        "/pay/100%, /pay",
        "/pay/.well-known/..., /pay",
        "/%E8%AE%A2%E5%8D%95/1, /订单"
    })
    void theLongestPrefixWinsByWholeSegments(String path, String route) {
        assertThat(ROUTES.find(path)).isEqualTo(route);
    }

    @ParameterizedTest
    @ValueSource(strings = {"pay", "/pay/*", "/pay/{id}", "/a/../b", "/a//b", "/a?b", "/a%2Fb", ""})
    void aConfiguredPathMustBePlain(String path) {
        assertThatThrownBy(() -> Routes.prefix("routes.pay.path", path)).hasMessageContaining("routes.pay.path");
    }

    @Test
    void aTrailingSlashOrSpaceInAConfiguredPathMeansNothing() {
        assertThat(Routes.prefix("path", " /pay/ ")).isEqualTo("/pay");
    }

    /** Each bit of a server is one habit that real ones have or lack. */
    @Test
    void everyKindOfServerAgreesOnTheRouteOfAPathThatIsLetThrough() {
        String[] pieces = "/ / / / pay pay admin PAY x . .. %2e %2F %5C \\ ; ;v %3B %70ay".split(" ", -1);
        var random = new Random(4);
        int guarded = 0;
        for (int round = 0; round < 30_000; round++) {
            String path = "/"
                    + random.ints(random.nextInt(7), 0, pieces.length)
                            .mapToObj(i -> pieces[i])
                            .collect(Collectors.joining());
            String route;
            try {
                route = ROUTES.find(path);
            } catch (RefusedException refused) {
                continue;
            }
            guarded += route.equals("/") ? 0 : 1;
            for (int server = 0; server < 32; server++) {
                String read = read(path, server) + "/";
                String theirs = read.startsWith("/pay/admin/") ? "/pay/admin" : read.startsWith("/pay/") ? "/pay" : "/";
                if (!theirs.equals(route)) {
                    throw new AssertionError(path + " is " + route + " here and " + theirs + " on server " + server);
                }
            }
        }
        assertThat(guarded).isGreaterThan(500);
    }

    private static String read(String raw, int server) {
        String path = raw.replaceAll(";[^/]*", "");
        path = URLDecoder.decode((server & 1) == 0 ? path.replace("%2F", "%252F") : path, UTF_8);
        path = (server & 2) == 0 ? path : path.replace('\\', '/');
        path = (server & 4) == 0 ? path : path.replaceAll(";[^/]*", "");
        path = (server & 8) == 0 ? path : path.replaceAll("/+", "/");
        path = (server & 16) == 0 ? path : path.toLowerCase(Locale.ROOT);
        var segments = new ArrayDeque<String>();
        for (String segment : path.substring(1).split("/", -1)) {
            if (segment.equals("..")) {
                segments.pollLast();
            } else if (!segment.equals(".")) {
                segments.add(segment);
            }
        }
        return "/" + String.join("/", segments);
    }
}
