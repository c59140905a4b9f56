package io.oncegate.delivery;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.oncegate.rules.Limits;
import java.security.GeneralSecurityException;
import java.util.Base64;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** Signs as Standard Webhooks specifies. */
public final class WebhookSecret {
    private static final String PREFIX = "whsec_";
    private static final String ALGORITHM = "HmacSHA256";

    private final SecretKeySpec key;

    /** The refusal names the setting and never shows its value. */
    public WebhookSecret(String setting, String text) {
        try {
            if (!text.startsWith(PREFIX)) {
                throw new IllegalArgumentException();
            }
            key = new SecretKeySpec(Base64.getDecoder().decode(text.substring(PREFIX.length())), ALGORITHM);
        } catch (IllegalArgumentException malformed) {
            throw Limits.invalid(
                    setting, "must be whsec_ and then base64, as from: echo whsec_$(openssl rand -base64 32)");
        }
    }

    String sign(String id, long timestamp, byte[] body) {
        try {
            Mac mac = Mac.getInstance(ALGORITHM);
            mac.init(key);
            mac.update((id + "." + timestamp + ".").getBytes(UTF_8));
            return "v1," + Base64.getEncoder().encodeToString(mac.doFinal(body));
        } catch (GeneralSecurityException impossible) {
            throw new IllegalStateException(impossible);
        }
    }
}
