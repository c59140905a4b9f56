package io.oncegate.boot.service;

import io.oncegate.boot.SettingChecks;
import io.oncegate.boot.Settings;
import io.oncegate.boot.gateway.GatewaySettings;
import io.smallrye.config.ConfigMappings.ConfigClass;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Quarkus refuses an unknown property but ignores an unknown variable, so a mistyped key would leave a door open. */
final class UnknownVariables {
    private static final String PREFIX = "ONCEGATE_";

    /** What Kubernetes injects for each Service whose name starts with "oncegate". */
    private static final Pattern INJECTED = Pattern.compile(
            "ONCEGATE(_\\w+)?_(SERVICE_HOST|SERVICE_PORT(_\\w+)?|PORT_\\d+_(TCP|UDP|SCTP)(_PROTO|_PORT|_ADDR)?)");

    private static final Pattern INJECTED_ADDRESS = Pattern.compile("(tcp|udp|sctp)://.*");

    private UnknownVariables() {}

    /** @param properties the names that the configuration has from all its sources */
    static void refuse(Map<String, String> environment, Iterable<String> properties) {
        Set<String> suspects = new TreeSet<>();
        environment.forEach((name, value) -> {
            if (spelled(name).startsWith(PREFIX) && !isInjected(name, value)) {
                suspects.add(name);
            }
        });
        if (suspects.isEmpty()) {
            return;
        }
        List<Pattern> known = Stream.of(Settings.class, GatewaySettings.class)
                .flatMap(mapping -> ConfigClass.configClass(mapping).getProperties().keySet().stream())
                .map(UnknownVariables::pattern)
                .toList();
        for (String property : properties) {
            if (property.startsWith(Settings.PREFIX)
                    && known.stream().anyMatch(name -> name.matcher(property).matches())) {
                suspects.removeIf(name -> spelled(name).equals(spelled(property)));
            }
        }
        if (!suspects.isEmpty()) {
            throw SettingChecks.wrong(
                    suspects.iterator().next(),
                    "is no setting. Check its spelling; a queue, tenant, route or upstream whose name has - or _"
                            + " has to be given in the form of a property");
        }
    }

    private static boolean isInjected(String name, String value) {
        return INJECTED.matcher(name).matches()
                || (name.endsWith("_PORT") && INJECTED_ADDRESS.matcher(value).matches());
    }

    private static Pattern pattern(String property) {
        return Pattern.compile(
                property.replace(".", "\\.").replace("[*]", "\\[\\d+]").replace("*", "(\"[^\"]+\"|[^.]+)"));
    }

    private static String spelled(String name) {
        return name.replaceAll("[^A-Za-z0-9]", "_").toUpperCase(Locale.ROOT);
    }
}
