package io.oncegate.boot;

import java.util.Locale;
import org.eclipse.microprofile.config.spi.Converter;

/** The standard converter reads a mistyped "ture" as false. */
public class StrictBoolean implements Converter<Boolean> {
    private static final long serialVersionUID = 1;

    @Override
    public Boolean convert(String value) {
        return switch (value.strip().toLowerCase(Locale.ROOT)) {
            case "true", "yes", "on", "1" -> true;
            case "false", "no", "off", "0" -> false;
            default -> throw new IllegalArgumentException("must be true or false");
        };
    }
}
