package io.oncegate.boot.service;

import static io.oncegate.boot.SettingChecks.checked;
import static io.oncegate.boot.SettingChecks.wrong;

import io.oncegate.api.ApiKeys;
import io.oncegate.api.PublicUrl;
import io.oncegate.boot.Edition;
import io.oncegate.boot.SettingChecks;
import io.oncegate.boot.Settings;
import io.oncegate.delivery.Sweep;
import io.oncegate.rules.Limits;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.net.URI;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.eclipse.microprofile.config.Config;

/** Who may call the API, and at which address. */
class Access {
    private static final String HOST = "quarkus.http.host";

    @Produces
    @Singleton
    static ApiKeys apiKeys(Settings settings, Config config) {
        UnknownVariables.refuse(System.getenv(), config.getPropertyNames());
        Map<String, String> tenantsByKey = new HashMap<>();
        settings.apiKey().ifPresent(keys -> add(tenantsByKey, "oncegate.api-key", ApiKeys.DEFAULT_TENANT, keys));
        settings.tenants()
                .forEach((name, tenant) ->
                        add(tenantsByKey, "oncegate.tenants." + name + ".api-key", name, tenant.apiKey()));
        String host = config.getValue(HOST, String.class);
        if (tenantsByKey.isEmpty() && !ApiKeys.isLoopback(host)) {
            throw wrong(
                    HOST,
                    "is " + host + ", which others can reach, and there is no API key: set oncegate.api-key"
                            + " (ONCEGATE_API_KEY), or listen on 127.0.0.1");
        }
        return new ApiKeys(tenantsByKey);
    }

    @Produces
    @Singleton
    static Sweep.Tenants tenants(Settings settings) {
        Set<String> names = new HashSet<>(settings.tenants().keySet());
        names.forEach(name -> checked(() -> Limits.name("oncegate.tenants." + name, name)));
        names.add(ApiKeys.DEFAULT_TENANT);
        return new Sweep.Tenants(names);
    }

    @Produces
    @Singleton
    static PublicUrl publicUrl(Settings settings) {
        return new PublicUrl(settings.publicUrl().map(Access::base).orElse(null));
    }

    @Produces
    @Singleton
    static Edition edition() {
        return Edition.SERVICE;
    }

    private static String base(String text) {
        URI url = SettingChecks.httpUrl("oncegate.public-url", text);
        if (url.getRawQuery() != null || url.getRawFragment() != null) {
            throw wrong("oncegate.public-url", "is the base of other URLs, so it can have no query or fragment");
        }
        return url.toASCIIString().replaceAll("/+$", "");
    }

    private static void add(Map<String, String> tenantsByKey, String setting, String tenant, List<String> keys) {
        for (String written : keys) {
            // A key from a file or a Secret often ends with a line break.
            String key = written.strip();
            if (!key.matches("[ -~]+")) {
                throw wrong(setting, "must be printable ASCII, and not blank");
            }
            String other = tenantsByKey.put(key, tenant);
            if (other != null && !other.equals(tenant)) {
                throw wrong(setting, "is also the key of tenant " + other + ": give each tenant its own");
            }
        }
    }
}
