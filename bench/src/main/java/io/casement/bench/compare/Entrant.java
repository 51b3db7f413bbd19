package io.casement.bench.compare;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import io.casement.tools.bench.Case;
import io.casement.tools.bench.Cases;
import io.casement.tools.bench.Floor;
import io.casement.tools.bench.Rig;
import io.casement.tools.bench.Workload;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintWriter;
import java.lang.management.ManagementFactory;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.HdrHistogram.Histogram;

/**
 * One of the two processes of a system that runs on the JVM. It connects to a socket, gives its side and its version,
 * and answers each line that comes with one of its own:
 *
 * <pre>
 * case ID         sets that case up         what counts must be multiples of
 * warm COUNT      runs it                   nanoseconds for each; the JIT's milliseconds so far
 * time COUNT      runs a batch              the same; the floor before; the floor after; any figures of the trial's own
 * sample COUNT    runs it, with no meeting  nanoseconds for each; the floor after
 * laps P...                                 those percentiles of the round trips in the batches
 * </pre>
 */
public final class Entrant {
    private final Rig rig;
    private final Contender.Kind kind;
    private final Path folder;
    private final Floor floor;
    private final Histogram laps;
    private Case.Trial trial = _ -> {};

    private Entrant(Rig rig, Contender.Kind kind, Path folder) {
        this.rig = rig;
        this.kind = kind;
        this.folder = folder;
        floor = new Floor(rig, "yardstick");
        laps = rig.laps.copy();
    }

    /** Arguments: the socket, whose folder is this pair's own; the kind of system; 0 or 1; and a CPU. */
    public static void main(String[] arguments) throws IOException {
        Path socket = Path.of(arguments[0]);
        Contender.Kind kind = Contender.Kind.valueOf(arguments[1]);
        try (Rig rig = new Rig("compare", arguments[2].equals("0"), Integer.parseInt(arguments[3]));
                SocketChannel channel = SocketChannel.open(UnixDomainSocketAddress.of(socket))) {
            Entrant entrant = new Entrant(rig, kind, requireNonNull(socket.getParent()));
            BufferedReader orders = new BufferedReader(Channels.newReader(channel, US_ASCII));
            PrintWriter answers = new PrintWriter(Channels.newWriter(channel, US_ASCII), true);
            answers.println(arguments[2] + " "
                    + (kind == Contender.Kind.AERON ? AeronPipe.version() : "Java " + Runtime.version()));
            orders.lines().forEach(order -> answers.println(entrant.obey(List.of(order.split(" ", 0)))));
            entrant.trial.close();
            rig.meet();
        }
    }

    static Case.Trial trialOf(Contender.Kind kind, String id, Rig rig, Path folder) {
        Optional<Workload> workload = Workload.of(id);
        return switch (kind) {
            case AERON -> new AeronPipe(rig, folder, workload.orElseThrow()).trial();
            case CHRONICLE -> new ChroniclePipe(rig, folder, workload.orElseThrow()).trial();
            case SOCKET -> new SocketPipe(rig, folder, workload.orElseThrow()).trial();
            default ->
                id.equals(Variety.ID)
                        ? new Variety(rig)
                        : Cases.byId(id).setUp().apply(rig);
        };
    }

    private String obey(List<String> order) {
        return switch (order.getFirst()) {
            case "case" -> String.valueOf(setUp(order.get(1)));
            case "warm" -> time(Long.parseLong(order.get(1))) + " " + compileMillis();
            case "time" -> batch(Long.parseLong(order.get(1)));
            case "sample" -> sample(Long.parseLong(order.get(1)));
            default ->
                order.stream()
                        .skip(1)
                        .map(each -> String.valueOf(laps.getValueAtPercentile(Double.parseDouble(each))))
                        .collect(Collectors.joining(" "));
        };
    }

    private long setUp(String id) {
        trial.close();
        rig.meet();
        laps.reset();
        trial = trialOf(kind, id, rig, folder);
        floor.warmUp();
        return trial.granularity();
    }

    private String batch(long count) {
        // The others' turns have emptied the caches.
        time((count / 8 / trial.granularity() + 1) * trial.granularity());
        double before = floor.measure();
        rig.laps.reset();
        double nanos = time(count);
        laps.add(rig.laps);
        String figures = trial.figures().stream().map(each -> " " + each).collect(Collectors.joining());
        rig.meet();
        return nanos + " " + compileMillis() + " " + before + " " + floor.measure() + figures;
    }

    /** A meeting is Casement's messages, and would give the JIT of another system that code to compile. */
    private String sample(long count) {
        rig.beginLaps();
        long start = System.nanoTime();
        trial.run(count);
        double nanos = (double) (System.nanoTime() - start) / count;
        rig.laps.reset();
        floor.measure();
        // The mean would include the JIT's turns on this CPU.
        return nanos + " " + rig.laps.getValueAtPercentile(50);
    }

    private double time(long count) {
        rig.meet();
        // The first may have had to wake the other process.
        rig.meet();
        rig.beginLaps();
        long start = System.nanoTime();
        trial.run(count);
        long nanos = System.nanoTime() - start;
        rig.meet();
        return trial.ownNanos().orElse((double) nanos / count);
    }

    private static long compileMillis() {
        return ManagementFactory.getCompilationMXBean().getTotalCompilationTime();
    }
}
