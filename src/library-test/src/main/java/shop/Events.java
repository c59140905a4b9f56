package shop;

import io.oncegate.OperationEvent;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.event.ObservesAsync;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Keeps the events. An operation's id says whether an observer fails on its first attempt. */
@Singleton
public class Events {
    private final List<OperationEvent> seen = new CopyOnWriteArrayList<>();

    public List<OperationEvent> of(String id) {
        return seen.stream().filter(event -> event.operation().id().equals(id)).toList();
    }

    void observe(@Observes OperationEvent event) {
        seen.add(event);
        failIfAsked("sync-fails", event);
    }

    void observeLater(@ObservesAsync OperationEvent event) {
        failIfAsked("async-fails", event);
    }

    private static void failIfAsked(String prefix, OperationEvent event) {
        if (event.operation().id().startsWith(prefix) && event.attempt() == 1) {
            throw new IllegalStateException("The observer was asked to fail");
        }
    }
}
