package shop;

/** Mutable, so that a method can change its argument. */
public class Order {
    public String id;
    public long amount;

    Work paidBy(Work work) {
        amount++;
        return work;
    }
}
