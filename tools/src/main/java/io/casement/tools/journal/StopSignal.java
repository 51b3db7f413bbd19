package io.casement.tools.journal;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Lets a loop finish what it is doing when the process is told to stop. */
final class StopSignal implements AutoCloseable {
    private static final long PATIENCE_SECONDS = 10;

    private final CompletableFuture<Void> finished = new CompletableFuture<>();
    private volatile boolean raised;

    StopSignal() {
        Runtime.getRuntime().addShutdownHook(new Thread(this::raise, "casement-stop"));
    }

    boolean isRaised() {
        return raised;
    }

    @Override
    public void close() {
        finished.complete(null);
    }

    private void raise() {
        raised = true;
        finished.completeOnTimeout(null, PATIENCE_SECONDS, TimeUnit.SECONDS).join();
    }
}
