package orders;

public record Order(String id, String item, State state) {
    public enum State {
        PLACED,
        PAID,
        CONFIRMED,
        CLOSED
    }
}
