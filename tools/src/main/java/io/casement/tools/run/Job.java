package io.casement.tools.run;

import io.casement.Group;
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
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The ranks of one run, from their start until all have ended. */
final class Job {
    /** After a failure, how long the other ranks have to notice it and say so before they are stopped. */
    private static final Duration AFTERMATH = Duration.ofSeconds(1);

    private static final Duration LOOK_INTERVAL = Duration.ofMillis(250);
    private static final int SIGNALLED = 128;

    private final List<String> command;
    private final int size;
    private final boolean pin;
    private final String domain = "job-" + UUID.randomUUID();
    private final BlockingQueue<Exit> exits = new LinkedBlockingQueue<>();
    private final List<Relay> errorStreams = new ArrayList<>();
    private final List<Relay> outputStreams = new ArrayList<>();

    /** {@code blamedRank} is the rank whose loss this one reported, or -1. */
    record Exit(int rank, int status, int blamedRank) {
        @Override
        public String toString() {
            String signal = status > SIGNALLED ? " (signal " + (status - SIGNALLED) + ")" : "";
            return "rank " + rank + " failed first, with exit status " + status + signal
                    + (blamedRank < 0 ? "" : ", after losing rank " + blamedRank);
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
            failures = awaitRanks(family);
            if (family.isClosed()) {
                return null;
            }
        }
        awaitSlowReader();
        // A rank that throws closes its endpoint on the way out, so one that it takes down with it can exit sooner.
        return failures.stream()
                .map(exit -> new Exit(
                        exit.rank, exit.status, errorStreams.get(exit.rank).blamedRank()))
                .min(Comparator.comparing(exit -> exit.blamedRank >= 0))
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
            outputStreams.add(new Relay(rank, process.getInputStream(), System.out));
            family.startHelper(outputStreams.getLast());
            int exited = rank;
            family.startHelper(
                    () -> exits.add(new Exit(exited, process.onExit().join().exitValue(), Group.NO_RANK)));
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
    private List<Exit> awaitRanks(ProcessFamily family) throws InterruptedException {
        List<Exit> failures = new ArrayList<>();
        long firstFailure = 0;
        for (int running = size; running > 0; ) {
            Exit exit = exits.poll(LOOK_INTERVAL.toMillis(), TimeUnit.MILLISECONDS);
            if (exit != null) {
                running--;
                firstFailure = failures.isEmpty() ? System.nanoTime() : firstFailure;
                if (exit.status != 0) {
                    failures.add(exit);
                }
            } else if (failures.isEmpty() || System.nanoTime() - firstFailure < AFTERMATH.toNanos()) {
                family.noteDescendants();
            } else {
                break;
            }
        }
        return failures;
    }

    /** The family waits only so long for the relays. A pager at the other end may take as long as it likes. */
    private void awaitSlowReader() throws InterruptedException {
        for (int quietLooks = 0; quietLooks < 3; Thread.sleep(1)) {
            boolean writing =
                    Stream.concat(outputStreams.stream(), errorStreams.stream()).anyMatch(Relay::isWriting);
            quietLooks = writing ? 0 : quietLooks + 1;
        }
    }
}
