package io.oncegate.rules;

import org.jspecify.annotations.Nullable;

/** The stored form of one kind of record. A change to it needs a new {@link RecordWriter#FORMAT}. */
public interface Codec<R> {
    Place write(R record, RecordWriter out);

    R read(RecordReader in);

    /** Where a record is filed and when it is due there; with no index, when it expires. */
    record Place(@Nullable String index, long due) {
        public static Place expiringAt(long time) {
            return new Place(null, time);
        }
    }
}
