package io.oncegate.testing.upstream;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;

/** The charges of tills, as empty files: making one is atomic across processes, and survives a kill. */
public record Ledger(Path folder, boolean honoursKeys) implements AutoCloseable {
    Ledger(boolean honoursKeys) {
        this(newFolder(), honoursKeys);
    }

    /** The order of each charge. */
    public List<String> charges() {
        return Arrays.stream(folder.toFile().list())
                .map(name -> name.substring(0, name.indexOf('@')))
                .toList();
    }

    void charge(String order, String key) throws IOException {
        var unused = folder.resolve(order + "@" + (honoursKeys && key != null ? key : UUID.randomUUID()))
                .toFile()
                .createNewFile();
    }

    @Override
    public void close() {
        Arrays.stream(folder.toFile().listFiles()).forEach(File::delete);
        folder.toFile().delete();
    }

    private static Path newFolder() {
        try {
            return Files.createTempDirectory("oncegate-ledger-");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
