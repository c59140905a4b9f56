package io.oncegate.boot;

import io.oncegate.RefusedException;
import io.quarkus.runtime.configuration.ConfigurationException;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.function.Supplier;

/** Stops the start with one line that names the setting. Quarkus prints a ConfigurationException with no trace. */
public final class SettingChecks {
    private SettingChecks() {}

    public static ConfigurationException wrong(String setting, String fault) {
        return stop(setting + " " + fault);
    }

    public static ConfigurationException stop(String reason) {
        return new ConfigurationException("Oncegate cannot start: " + reason);
    }

    /** Applies a check that requests share. */
    public static <T> T checked(Supplier<T> check) {
        try {
            return check.get();
        } catch (RefusedException refused) {
            throw stop(refused.getMessage());
        }
    }

    /** The line never shows the URL, which may hold a secret. */
    public static URI httpUrl(String setting, String text) {
        try {
            URI url = new URI(text.strip());
            boolean http = "http".equalsIgnoreCase(url.getScheme()) || "https".equalsIgnoreCase(url.getScheme());
            // The authority, not the host: URI does not take a name with an underscore for one.
            String authority = url.getRawAuthority();
            if (http && authority != null && !authority.contains("@") && url.getPort() <= 0xFFFF) {
                return url;
            }
        } catch (URISyntaxException malformed) {
            // Refused below.
        }
        throw wrong(setting, "must be an http:// or https:// URL with no user or password in it");
    }
}
