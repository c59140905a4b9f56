package io.oncegate.store;

import io.oncegate.store.embedded.EmbeddedBackend;
import io.vertx.core.Vertx;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;

class EmbeddedStoreTest extends StoreContract {
    @TempDir
    static Path folder;

    @Override
    Store open(Vertx vertx) {
        return new BatchingStore(vertx, EmbeddedBackend.start(folder.resolve("a folder? 100%"), "contract"));
    }
}
