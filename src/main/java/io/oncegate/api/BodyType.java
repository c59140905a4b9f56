package io.oncegate.api;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.oncegate.Refusal;
import io.oncegate.RefusedException;
import io.vertx.core.MultiMap;
import io.vertx.core.http.HttpHeaders;
import jakarta.ws.rs.core.MediaType;
import java.nio.charset.Charset;
import java.util.Locale;

/** What a request's headers say of its body. With no {@code Content-Type} it is JSON. */
record BodyType(String declared, boolean json, Charset charset) {
    private static final BodyType JSON = new BodyType(MediaType.APPLICATION_JSON, true, UTF_8);

    static BodyType of(MultiMap headers) {
        String encoding = headers.get(HttpHeaders.CONTENT_ENCODING);
        if (encoding != null && !encoding.equalsIgnoreCase("identity")) {
            throw unsupported("Content-Encoding '" + encoding + "' is not supported: send the body uncompressed.");
        }
        String declared = headers.get(HttpHeaders.CONTENT_TYPE);
        if (declared == null || declared.isEmpty() || declared.equals(JSON.declared)) {
            return JSON;
        }
        try {
            MediaType type = MediaType.valueOf(declared.toLowerCase(Locale.ROOT));
            String charset = type.getParameters().get(MediaType.CHARSET_PARAMETER);
            return new BodyType(
                    declared,
                    type.getType().equals("application")
                            && (type.getSubtype().equals("json")
                                    || type.getSubtype().endsWith("+json")),
                    charset == null ? UTF_8 : Charset.forName(charset));
        } catch (IllegalArgumentException unknown) {
            throw unsupported(declared, "is not understood");
        }
    }

    void requireJson() {
        if (!json) {
            throw unsupported(declared, "is not JSON");
        }
        if (!charset.equals(UTF_8) && !charset.equals(US_ASCII)) {
            throw unsupported(declared, "has a charset other than UTF-8");
        }
    }

    private static RefusedException unsupported(String declared, String fault) {
        return unsupported("Content-Type '" + declared + "' " + fault + ": send application/json in UTF-8.");
    }

    private static RefusedException unsupported(String detail) {
        return new RefusedException(Refusal.UNSUPPORTED_MEDIA_TYPE, detail);
    }
}
