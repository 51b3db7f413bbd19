package io.casement.bench.compare;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;

import io.casement.shm.wait.Deadline;
import io.casement.tools.ChildProcesses;
import io.casement.tools.bench.Case;
import io.casement.tools.bench.Plots;
import io.casement.tools.bench.Workload;
import java.io.BufferedReader;
import java.io.EOFException;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.agrona.CloseHelper;
import org.agrona.IoUtil;
import org.jspecify.annotations.Nullable;

/** Starts a contender's two processes, and sends them the commands that {@link ContenderProcess} describes. */
final class ProcessPair implements AutoCloseable {
    private static final long BATCH_NANOS = TimeUnit.MILLISECONDS.toNanos(4);
    private static final long WARM_UP_RUN_NANOS = TimeUnit.MICROSECONDS.toNanos(200);
    private static final long QUIET_NANOS = TimeUnit.MILLISECONDS.toNanos(120);
    private static final long QUIET_NANOS_IF_SLOW = TimeUnit.MILLISECONDS.toNanos(700);
    private static final long QUIET_OPERATIONS = 40_000;
    private static final long NEGLIGIBLE_COMPILE_MILLIS = 2;
    private static final long RESUME_NANOS = TimeUnit.MILLISECONDS.toNanos(4);

    /** The idle time after which a ring is grown again by untimed batches. A ring shrinks only much later. */
    private static final long IDLE_NANOS = TimeUnit.MILLISECONDS.toNanos(600);

    final Contender contender;

    private final Path folder;
    private final List<Process> processes = new ArrayList<>();
    private final NavigableMap<String, Connection> sides = new TreeMap<>();
    private long granularity;
    private boolean keepsPercentiles;
    private long batchCount;
    private long compileMillis;
    private long lastBatch;

    private record Connection(SocketChannel channel, BufferedReader answers, String version) {}

    /**
     * One batch. The component names are JSON keys.
     *
     * @param nanos the time per operation
     * @param figures the trial's own figures
     * @param percentiles the latencies at {@link Plots#PERCENTILES}, in a feed or a row that is plotted by percentile
     */
    record Batch(double nanos, double floorBefore, double floorAfter, List<Double> figures, List<Double> percentiles) {
        Batch(double nanos, double floorBefore, double floorAfter) {
            this(nanos, floorBefore, floorAfter, List.of(), List.of());
        }

        Batch ofFigure(int index) {
            return new Batch(figures.get(index), floorBefore, floorAfter);
        }

        CpuDistance distance() {
            return CpuDistance.of((floorBefore + floorAfter) / 2);
        }
    }

    ProcessPair(Contender contender, Launcher launcher, ChildProcesses children, Path parent) throws IOException {
        this.contender = contender;
        folder = Files.createTempDirectory(parent, "");
        Path socket = folder.resolve("commands");
        try (ServerSocketChannel listener =
                ServerSocketChannel.open(StandardProtocolFamily.UNIX).bind(UnixDomainSocketAddress.of(socket))) {
            for (List<String> command : launcher.commands(contender, socket)) {
                Process process = children.start(new ProcessBuilder(command)
                        .redirectErrorStream(true)
                        .redirectOutput(ProcessBuilder.Redirect.appendTo(output().toFile())));
                processes.add(process);
                // If the process fails, neither the accept nor the other process may wait for it for ever.
                children.startHelper(() -> {
                    if (process.onExit().join().exitValue() != 0) {
                        CloseHelper.quietClose(listener);
                        List.copyOf(processes).forEach(Process::destroy);
                    }
                });
            }
            while (sides.size() < 2) {
                SocketChannel channel = listener.accept();
                BufferedReader answers = new BufferedReader(Channels.newReader(channel, US_ASCII));
                String[] greeting = read(answers).split(" ", 2);
                sides.put(greeting[0], new Connection(channel, answers, greeting[1]));
            }
        } catch (IOException e) {
            throw failure(e);
        }
    }

    String version() {
        return sides.firstEntry().getValue().version;
    }

    void setUp(String id) throws IOException {
        granularity = (long) ask("case " + id).getFirst()[0];
        keepsPercentiles = Row.BY_PERCENTILE.contains(id)
                || Workload.of(id)
                        .filter(workload -> workload.kind() == Case.Kind.ONE_WAY)
                        .isPresent();
    }

    /** Sets up a case, and repeats short runs until the JIT is idle or {@code limit} has passed. */
    void prepare(String id, Duration limit) throws IOException {
        setUp(id);
        long count = granularity;
        double fastest = Double.MAX_VALUE;
        long end = Deadline.after(limit);
        long quietSince = Deadline.now();
        long quietOperations = 0;
        boolean compiles = contender.kind() != Contender.Kind.OPEN_MPI;
        do {
            List<double[]> answers = ask("warm " + count);
            fastest = Math.min(fastest, nanosOf(answers));
            quietOperations += count;
            count = roundUp(Math.clamp((long) (WARM_UP_RUN_NANOS / fastest), 1, 2 * count));
            if (hasCompiled(answers)) {
                quietSince = Deadline.now();
                quietOperations = 0;
            }
        } while (!Deadline.hasPassed(end)
                && Deadline.now() - quietSince
                        < (compiles && quietOperations < QUIET_OPERATIONS ? QUIET_NANOS_IF_SLOW : QUIET_NANOS));
        // A round trip is timed from one send to the next, so it takes two to give a sample.
        batchCount = roundUp(Math.max((long) (BATCH_NANOS / fastest), 2));
        lastBatch = Deadline.now() - IDLE_NANOS;
    }

    /** Runs untimed batches if a link's ring may not have its steady-state size for this case. */
    void settle() throws IOException {
        if (contender.kind() == Contender.Kind.CASEMENT && Deadline.now() - lastBatch > IDLE_NANOS) {
            for (long end = Deadline.after(Case.SETTLING); !Deadline.hasPassed(end); ) {
                // Time spent compiling does not grow the ring, so the wait starts again.
                if (hasCompiled(ask("warm " + batchCount))) {
                    end = Deadline.after(Case.SETTLING);
                }
            }
        }
    }

    /** Runs one batch, and repeats it up to {@code retries} times while the JIT compiles during it. */
    Batch runBatch(int retries) throws IOException {
        List<double[]> answers = ask("time " + batchCount);
        if (hasCompiled(answers) && retries > 0) {
            return runBatch(retries - 1);
        }
        double nanos = nanosOf(answers);
        batchCount = roundUp(Math.clamp((long) (BATCH_NANOS / nanos), Math.max(batchCount / 2, 1), 2 * batchCount));
        lastBatch = Deadline.now();
        double[] driver = answers.getFirst();
        return new Batch(
                nanos,
                driver[2],
                driver[3],
                Arrays.stream(driver).skip(4).boxed().toList(),
                keepsPercentiles ? percentiles() : List.of());
    }

    /** Runs one batch with no warm-up and no retry, and measures the floor only afterwards. */
    Batch runSample(long count) throws IOException {
        List<double[]> answers = ask("sample " + count);
        return new Batch(nanosOf(answers), Double.NaN, answers.getFirst()[1]);
    }

    /** Stops or resumes both processes, with all their threads. */
    void setStopped(boolean stopped) throws IOException {
        String ids = processes.stream().map(process -> " " + process.pid()).collect(Collectors.joining());
        new ProcessBuilder("sh", "-c", "kill -s " + (stopped ? "STOP" : "CONT") + ids)
                .start()
                .onExit()
                .join();
        // After a resume, the pause lets threads run whose timers expired during the stop.
        LockSupport.parkNanos(stopped ? 0 : RESUME_NANOS);
    }

    @Override
    public void close() throws IOException {
        sides.values().forEach(side -> CloseHelper.close(side.channel));
        if (processes.stream().anyMatch(process -> process.onExit().join().exitValue() != 0)) {
            throw failure(null);
        }
        IoUtil.delete(folder.toFile(), true);
    }

    private List<Double> percentiles() throws IOException {
        String wanted = Plots.PERCENTILES.stream().map(String::valueOf).collect(Collectors.joining(" "));
        return Arrays.stream(ask("percentiles " + wanted).getFirst()).boxed().toList();
    }

    private long roundUp(long count) {
        return Math.ceilDiv(count, granularity) * granularity;
    }

    private boolean hasCompiled(List<double[]> answers) {
        long before = compileMillis;
        compileMillis = (long) (answers.get(0)[1] + answers.get(1)[1]);
        return compileMillis - before > NEGLIGIBLE_COMPILE_MILLIS;
    }

    /** Returns the slower side's time, because the work ends only when both sides have finished. */
    private static double nanosOf(List<double[]> answers) {
        return Math.max(answers.get(0)[0], answers.get(1)[0]);
    }

    private List<double[]> ask(String command) throws IOException {
        try {
            for (Connection side : sides.values()) {
                side.channel.write(US_ASCII.encode(command + "\n"));
            }
            List<double[]> answers = new ArrayList<>();
            for (Connection side : sides.values()) {
                answers.add(Stream.of(read(side.answers).split(" ", 0))
                        .mapToDouble(Double::parseDouble)
                        .toArray());
            }
            return answers;
        } catch (IOException e) {
            throw failure(e);
        }
    }

    private static String read(BufferedReader answers) throws IOException {
        String line = answers.readLine();
        if (line == null) {
            throw new EOFException();
        }
        return line;
    }

    private IOException failure(@Nullable IOException cause) throws IOException {
        return new IOException(
                contender.name() + " failed" + (cause == null ? "" : " with " + cause) + ":\n"
                        + Files.readString(output(), ISO_8859_1),
                cause);
    }

    private Path output() {
        return folder.resolve("output");
    }
}
