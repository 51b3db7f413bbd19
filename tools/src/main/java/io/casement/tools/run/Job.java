package io.casement.tools.run;

import io.casement.engine.World;
import io.casement.shm.os.Cpus;
import io.casement.tools.ProcessFamily;
import java.io.File;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The ranks of one run, from their start until all have ended. */
final class Job {
    /** After a failure, how long the other ranks have to notice it and say so before they are stopped. */
    private static final Duration AFTERMATH = Duration.ofSeconds(1);

    private static final int SIGNALLED = 128;

    private final List<String> command;
    private final int size;
    private final boolean pin;
    private final String domain = "job-" + UUID.randomUUID();
    private final BlockingQueue<Exit> exits = new LinkedBlockingQueue<>();
    private final List<Relay> errorStreams = new ArrayList<>();

    record Exit(int rank, int status) {
        @Override
        public String toString() {
            String signal = status > SIGNALLED ? " (signal " + (status - SIGNALLED) + ")" : "";
            return "rank " + rank + " failed first, with exit status " + status + signal;
        }
    }

    Job(List<String> command, int size, boolean pin) {
        this.command = command;
        this.size = size;
        this.pin = pin;
    }

    /** Gives the first rank to fail, or null if none did or the launcher itself is being stopped. */
    @Nullable
    Exit run() throws IOException, InterruptedException {
        List<Exit> failures;
        try (ProcessFamily family = new ProcessFamily(domain)) {
            startRanks(family);
            failures = awaitRanks();
            if (family.isClosed()) {
                return null;
            }
        }
        // A rank that throws closes its endpoint on the way out, so one that it takes down with it can exit sooner.
        return failures.stream()
                .min(Comparator.comparing(exit -> errorStreams.get(exit.rank).sawPeerLost()))
                .orElse(null);
    }

    private void startRanks(ProcessFamily family) throws IOException {
        List<Integer> cpus = Cpus.allowed();
        for (int rank = 0; rank < size; rank++) {
            // A process inherits the CPUs of the thread that starts it.
            if (pin && !Cpus.confineTo(List.of(cpus.get(rank % cpus.size())))) {
                throw new IllegalStateException("this system does not allow --pin");
            }
            Process process = family.start(builderFor(rank));
            Cpus.confineTo(cpus);
            errorStreams.add(new Relay(rank, process.getErrorStream(), System.err));
            family.startHelper(errorStreams.getLast());
            family.startHelper(new Relay(rank, process.getInputStream(), System.out));
            int exited = rank;
            family.startHelper(
                    () -> exits.add(new Exit(exited, process.onExit().join().exitValue())));
        }
    }

    private ProcessBuilder builderFor(int rank) {
        ProcessBuilder builder = new ProcessBuilder(command);
        builder.environment().put(World.DOMAIN, domain);
        builder.environment().put(World.RANK, Integer.toString(rank));
        builder.environment().put(World.SIZE, Integer.toString(size));
        builder.environment()
                .put(World.LAUNCHER, Long.toString(ProcessHandle.current().pid()));
        return rank == 0
                ? builder.redirectInput(ProcessBuilder.Redirect.INHERIT)
                : builder.redirectInput(new File("/dev/null"));
    }

    /** Waits for all to succeed, or for a failure and its aftermath. Gives the failures in order. */
    private List<Exit> awaitRanks() throws InterruptedException {
        List<Exit> failures = new ArrayList<>();
        long deadline = 0;
        for (int running = size; running > 0; running--) {
            Exit exit =
                    failures.isEmpty() ? exits.take() : exits.poll(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
            if (exit == null) {
                break;
            }
            if (exit.status != 0) {
                deadline = failures.isEmpty() ? System.nanoTime() + AFTERMATH.toNanos() : deadline;
                failures.add(exit);
            }
        }
        return failures;
    }
}
