package io.oncegate.intercept;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Picks from a call's arguments those that say what is asked. */
final class Arguments {
    private final int[] positions;

    Arguments(Site site) {
        positions = site.valueParameters();
    }

    List<@Nullable Object> of(@Nullable Object[] all) {
        List<@Nullable Object> values = new ArrayList<>(positions.length);
        for (int position : positions) {
            values.add(all[position]);
        }
        return values;
    }
}
