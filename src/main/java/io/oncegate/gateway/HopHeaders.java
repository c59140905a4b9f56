package io.oncegate.gateway;

import io.oncegate.http.HopByHop;
import io.vertx.core.MultiMap;
import io.vertx.core.http.HttpHeaders;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Takes the headers that speak of one connection out of a message. */
final class HopHeaders {
    private HopHeaders() {}

    /** Returns whether the message said {@code Connection: close}. */
    static boolean strip(MultiMap headers) {
        HopByHop hop = new HopByHop(headers.getAll(HttpHeaders.CONNECTION));
        List<String> found = new ArrayList<>(2);
        for (Map.Entry<String, String> header : headers) {
            if (hop.includes(header.getKey())) {
                found.add(header.getKey());
            }
        }
        found.forEach(headers::remove);
        return hop.includes("close");
    }
}
