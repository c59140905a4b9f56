package orders;

import jakarta.inject.Singleton;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Stands in for a slow partner, who never answers about a unicorn. */
@Singleton
class Supplier {
    CompletableFuture<String> request(String item) {
        CompletableFuture<String> answer = new CompletableFuture<>();
        return item.equals("unicorn") ? answer : answer.completeOnTimeout("in stock", 500, TimeUnit.MILLISECONDS);
    }
}
