package io.oncegate.rules;

import java.nio.ByteBuffer;
import java.security.SecureRandom;

/** Secure random numbers, drawn 4 KiB at a time because each draw takes a lock. */
public final class Randomness {
    private static final ThreadLocal<Randomness> OF_THREAD = ThreadLocal.withInitial(Randomness::new);

    private final SecureRandom source = new SecureRandom();
    private final ByteBuffer drawn = ByteBuffer.allocate(4096).position(4096);

    private Randomness() {}

    public static long nextLong() {
        return OF_THREAD.get().take();
    }

    @SuppressWarnings("ByteBufferBackingArray") // allocated here, so the array is the whole buffer
    private long take() {
        if (!drawn.hasRemaining()) {
            source.nextBytes(drawn.array());
            drawn.clear();
        }
        return drawn.getLong();
    }
}
