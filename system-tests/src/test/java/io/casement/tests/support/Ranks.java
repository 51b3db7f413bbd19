package io.casement.tests.support;

import static io.casement.tests.support.Sandbox.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;

import io.casement.Group;
import java.io.Serializable;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Runs one piece of code as every rank of a group of real processes. */
public final class Ranks {
    /** It may capture only serializable values. */
    public interface Body extends Serializable {
        void run(Group group) throws Exception;
    }

    private Ranks() {}

    public static List<Child> start(Sandbox box, int size, Body body) {
        return start(box, List.of(), size, body);
    }

    public static List<Child> start(Sandbox box, List<String> wrapper, int size, Body body) {
        List<String> names =
                IntStream.range(0, size).mapToObj(rank -> "r" + rank).toList();
        return names.stream()
                .map(name -> box.spawn(wrapper, List.of(Child.QUICK_START), name, settings -> settings, me -> {
                    try (Group group = Group.of(me, names, PATIENCE)) {
                        body.run(group);
                    }
                }))
                .toList();
    }

    public static void run(Sandbox box, int size, Body body) throws InterruptedException {
        awaitSuccess(start(box, size, body));
    }

    /** Reports the output of every rank if one fails, since the first to do so takes the others with it. */
    public static void awaitSuccess(List<Child> ranks) throws InterruptedException {
        for (Child rank : ranks) {
            assertThat(rank.awaitExit())
                    .as(() -> ranks.stream().map(Child::output).collect(Collectors.joining("--\n")))
                    .isZero();
        }
    }
}
