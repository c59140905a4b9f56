package io.oncegate.gateway;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.oncegate.Refusal;
import io.oncegate.RefusedException;
import io.oncegate.rules.Limits;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Finds a path's route: the longest prefix, by whole segments, on which every reading of the path agrees. */
public final class Routes<R> {
    private final List<Map.Entry<String, R>> longestFirst;

    /** @param byPrefix keyed by what {@link #prefix} returns */
    public Routes(Map<String, R> byPrefix) {
        longestFirst = byPrefix.entrySet().stream()
                .sorted(Comparator.comparingInt(route -> -route.getKey().length()))
                .toList();
    }

    /** The form in which a configured path is compared. That of {@code /} is empty. */
    public static String prefix(String setting, String path) {
        String written = path.strip();
        if (written.matches("/[^*?;{}]*")) {
            try {
                RequestPath read = RequestPath.of(new String(written.getBytes(UTF_8), ISO_8859_1));
                String prefix = read.strict().replaceFirst("/$", "");
                if (prefix.equals(read.loose().replaceFirst("/$", ""))) {
                    return prefix;
                }
            } catch (RefusedException notPlain) {
                // Refused below, under the setting's name.
            }
        }
        throw Limits.invalid(
                setting, "must be a plain path such as /payments, with no wildcard: it covers all that is below it");
    }

    R find(String rawPath) {
        RequestPath path = RequestPath.of(rawPath);
        Map.Entry<String, R> route = longest(path.strict(), false);
        if (route == null) {
            throw new RefusedException(Refusal.NOT_FOUND, "The gateway has no route for this path.");
        }
        // Some servers also ignore letter case.
        Map.Entry<String, R> loosely = longest(path.loose(), true);
        if (loosely == null || loosely.getKey().length() != route.getKey().length()) {
            throw Limits.invalid(
                    "path",
                    "would belong to another route on a server that ignores letter case, // or the encoding of a"
                            + " slash: send its plain form");
        }
        return route.getValue();
    }

    private Map.@Nullable Entry<String, R> longest(String path, boolean ignoreCase) {
        for (Map.Entry<String, R> route : longestFirst) {
            int length = route.getKey().length();
            if (path.regionMatches(ignoreCase, 0, route.getKey(), 0, length)
                    && (path.length() == length || path.charAt(length) == '/')) {
                return route;
            }
        }
        return null;
    }
}
