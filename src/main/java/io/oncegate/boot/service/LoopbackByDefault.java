package io.oncegate.boot.service;

import io.oncegate.boot.Settings;
import io.quarkus.runtime.LaunchMode;
import io.smallrye.config.ConfigSourceContext;
import io.smallrye.config.ConfigSourceFactory;
import io.smallrye.config.PropertiesConfigSource;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.eclipse.microprofile.config.spi.ConfigSource;

/** With no API key, the default address is loopback instead of all interfaces. */
public class LoopbackByDefault implements ConfigSourceFactory {
    /** Above the defaults of Quarkus, below anything that a user writes. */
    private static final int ORDINAL = 50;

    /** It answers either way, because the build has no key and records what it was told as the default. */
    @Override
    public Iterable<ConfigSource> getConfigSources(ConfigSourceContext context) {
        String host = hasApiKey(context) && !LaunchMode.current().isDevOrTest() ? "0.0.0.0" : "127.0.0.1";
        return List.of(new PropertiesConfigSource(Map.of("quarkus.http.host", host), "default address", ORDINAL));
    }

    private static boolean hasApiKey(ConfigSourceContext context) {
        for (Iterator<String> names = context.iterateNames(); names.hasNext(); ) {
            String name = names.next();
            // A name from the environment has a dot where the setting has a dash.
            if (name.startsWith(Settings.PREFIX + ".") && name.matches(".*\\.api[.-]key(\\[\\d+])?")) {
                String value = context.getValue(name).getValue();
                if (value != null && !value.isBlank()) {
                    return true;
                }
            }
        }
        return false;
    }
}
