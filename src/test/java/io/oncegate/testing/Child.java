package io.oncegate.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;

/** A process that a test started, with its output. None outlives the test JVM. */
public final class Child {
    private static final Set<Process> RUNNING = ConcurrentHashMap.newKeySet();

    static {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> RUNNING.forEach(Process::destroyForcibly)));
    }

    private final Process process;
    private final Queue<String> lines = new ConcurrentLinkedQueue<>();
    private final Thread reader = new Thread(this::read, "child-output");

    private Child(Process process) {
        this.process = process;
    }

    public static Child start(ProcessBuilder builder) {
        try {
            var child = new Child(builder.redirectErrorStream(true).start());
            RUNNING.add(child.process);
            child.reader.setDaemon(true);
            child.reader.start();
            return child;
        } catch (IOException e) {
            throw new UncheckedIOException(
                    "Cannot run " + builder.command().get(0) + "; scripts/test gets what the tests need", e);
        }
    }

    /** Runs a command that must succeed, and returns its output. */
    public static String run(String... command) {
        Child child = start(new ProcessBuilder(command));
        if (child.awaitExit() != 0) {
            throw new AssertionError(String.join(" ", command) + " failed: " + child.output());
        }
        return child.output();
    }

    public long pid() {
        return process.pid();
    }

    public String output() {
        return String.join("\n", lines);
    }

    /** Whether the process has ended and all its output is read. */
    public boolean hasEnded() {
        return !process.isAlive() && !reader.isAlive();
    }

    public int awaitExit() {
        Wait.until("the process has ended", this::hasEnded);
        RUNNING.remove(process);
        return process.exitValue();
    }

    public void signal(String name) {
        run("sh", "-c", "kill -s " + name + " " + pid());
    }

    /** SIGTERM. It goes through the handle because {@link Process#destroy} also closes the output. */
    public void terminate() {
        process.toHandle().destroy();
    }

    /** SIGKILL. */
    public void kill() {
        process.toHandle().destroyForcibly();
        awaitExit();
    }

    private void read() {
        try (var output = process.inputReader(UTF_8)) {
            output.lines().forEach(lines::add);
        } catch (IOException | UncheckedIOException e) {
            lines.add("(output ended: " + e + ")");
        }
    }
}
