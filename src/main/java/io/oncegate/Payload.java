package io.oncegate;

/**
 * A stored JSON value. What you hand to {@link Operations} or {@link Claims} is written by the app's Jackson
 * {@code ObjectMapper}, and comes back as this.
 */
public interface Payload {
    /** The JSON, with no digit or character changed. */
    String json();

    /**
     * Reads the value; JSON's {@code null} is null.
     *
     * @throws IllegalArgumentException if it is not of that type
     */
    <T> T as(Class<T> type);
}
