package io.oncegate.rules;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.ArrayDeque;
import java.util.Queue;
import org.junit.jupiter.api.Test;

class FuturesTest {
    @Test
    void aLongLoopEndsWithoutOverflowingTheStack() {
        Queue<Runnable> replies = new ArrayDeque<>();
        Future<Integer> counted = Futures.repeat(0, count -> count < 200_000, count -> {
            Promise<Integer> next = Promise.promise();
            replies.add(() -> next.complete(count + 1));
            return next.future();
        });
        while (!replies.isEmpty()) {
            replies.remove().run();
        }
        assertThat(counted.result()).isEqualTo(200_000);
    }

    @Test
    void aStepThatThrowsFailsTheLoop() {
        RuntimeException fault = new IllegalStateException();
        assertThat(Futures.repeat(0, count -> true, count -> {
                            throw fault;
                        })
                        .cause())
                .isSameAs(fault);
    }
}
