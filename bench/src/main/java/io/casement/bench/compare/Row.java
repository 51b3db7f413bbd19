package io.casement.bench.compare;

import io.casement.tools.bench.SweepCases;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * One case, and who runs it.
 *
 * @param rivals ways of running the system that the target is set against, of which the quickest counts
 * @param target the most that Casement's time may be over that system's, or 0 if none is set
 */
record Row(String id, List<Contender> rivals, double target, List<Contender> others) {
    private static final List<Contender> FOR_SMALL_MESSAGES =
            List.of(Contender.SPINNING, Contender.SEASONED, Contender.CHRONICLE, Contender.SOCKET);

    static final List<Row> TABLE = List.of(
            new Row("round-trip.in-place", Contender.AERON, 0.9, FOR_SMALL_MESSAGES),
            new Row("rate.in-place", Contender.AERON, 0.8, FOR_SMALL_MESSAGES),
            mpi("round-trip.tagged", 0.7, Contender.SPINNING),
            mpi("rate.tagged", 0.5, Contender.SPINNING),
            mpi("large.4k", 1.0, Contender.SPINNING),
            mpi("large.private", 1.1, Contender.SPINNING),
            mpi("large.shared", 0.5, Contender.SPINNING),
            mpi("large.rewritten-private", 0),
            mpi("large.rewritten-shared", 0),
            mpi("window.put-flush", 0.5),
            mpi("window.get-flush", 0.5),
            mpi("window.fetch-add", 0.5),
            mpi("window.compare-swap", 0.5),
            mpi("window.lock-put", 0.8),
            mpi("window.bulk-put", 1.1),
            mpi("window.bulk-get", 1.1),
            mpi("window.bulk-accumulate", 1.1, Contender.SCALAR),
            mpi("group.barrier", 1.0, Contender.SPINNING),
            mpi("epoch.bare-fence", 1.0),
            mpi("group.all-reduce", 1.0),
            mpi("scale.empty-probe", 0.5),
            mpi("scale.reverse", 1.0));

    static final List<Row> SWEEP = SweepCases.ALL.stream()
            .map(each ->
                    new Row(each.id(), Contender.OPEN_MPI, 0, List.of(Contender.AERON.getLast(), Contender.SOCKET)))
            .toList();

    List<Contender> contenders() {
        return Stream.of(List.of(Contender.CASEMENT), rivals, others)
                .flatMap(List::stream)
                .toList();
    }

    private static Row mpi(String id, double target, Contender... others) {
        List<Contender> rivals = new ArrayList<>(Contender.OPEN_MPI);
        if (id.startsWith("window.")) {
            rivals.add(Contender.UCX_WINDOWS);
        }
        return new Row(
                id,
                List.copyOf(rivals),
                target,
                Stream.concat(Stream.of(Contender.SEASONED), Stream.of(others)).toList());
    }
}
