package io.casement.tools;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Processes that end together, and leave nothing in their domain, even when this JVM is told to stop. */
public final class ProcessFamily implements AutoCloseable {
    private static final Duration GRACE = Duration.ofSeconds(5);

    private final String domain;
    private final List<Process> members = new ArrayList<>();
    private boolean closed;

    public ProcessFamily(String domain) {
        this.domain = domain;
        Runtime.getRuntime().addShutdownHook(new Thread(this::close, "casement-stop"));
    }

    public synchronized Process start(ProcessBuilder builder) throws IOException {
        if (closed) {
            throw new IllegalStateException("stopped");
        }
        Process process = builder.start();
        members.add(process);
        return process;
    }

    /** Asks every member to stop, which runs its shutdown hooks, and kills what has not after five seconds. */
    @Override
    public synchronized void close() {
        if (closed) {
            return;
        }
        closed = true;
        List<ProcessHandle> everyone = members.stream()
                .flatMap(member -> Stream.concat(Stream.of(member.toHandle()), member.descendants()))
                .toList();
        everyone.forEach(ProcessHandle::destroy);
        CompletableFuture.allOf(members.stream().map(Process::onExit).toArray(CompletableFuture<?>[]::new))
                .completeOnTimeout(null, GRACE.toMillis(), TimeUnit.MILLISECONDS)
                .join();
        everyone.forEach(ProcessHandle::destroyForcibly);
        members.forEach(member -> member.onExit().join());
        Jvm.sweep(domain);
    }
}
