package io.casement.bench.compare;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import io.casement.tools.bench.Case;
import io.casement.tools.bench.Rig;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.invoke.MethodHandle;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/**
 * Runs both sides of a stream on one thread, and marks what {@code count_steps.c} is to count. For {@link #FEW} and
 * then {@link #MANY} messages, that is: sending them, taking them one by one, and taking as many again together.
 */
public final class Stepped {
    static final int PARTS = 3;
    static final int FEW = 64;

    /** No more than fit in the smallest ring, as there is nobody to make room. */
    static final int MANY = 320;

    /** Enough for the top tier to compile a method that is called once in each. */
    private static final int WARM_UP_CYCLES = 20_000;

    private static final int NO_SIGNAL = 0;
    private static final int SIGUSR1 = 10;

    @SuppressWarnings("restricted")
    private static final MethodHandle RAISE = Linker.nativeLinker()
            .downcallHandle(
                    Linker.nativeLinker().defaultLookup().findOrThrow("raise"), FunctionDescriptor.ofVoid(JAVA_INT));

    private final Case.Trial sender;
    private final Case.Trial receiver;

    private Stepped(Case.Trial sender, Case.Trial receiver) {
        this.sender = sender;
        this.receiver = receiver;
    }

    /** Arguments: a folder, which the caller deletes; the kind of system; and the id of a stream. */
    public static void main(String[] arguments) throws Throwable {
        Function<Boolean, Case.Trial> side = isDriver -> Entrant.trialOf(
                Contender.Kind.valueOf(arguments[1]),
                arguments[2],
                new Rig("steps", isDriver, -1),
                Path.of(arguments[0]));
        // Each waits for the other as it sets up.
        CompletableFuture<Case.Trial> receiver = CompletableFuture.supplyAsync(() -> side.apply(false));
        Stepped stepped = new Stepped(side.apply(true), receiver.join());
        for (int left = WARM_UP_CYCLES; left >= 0; left--) {
            int signal = left == 0 ? SIGUSR1 : NO_SIGNAL;
            stepped.cycle(FEW, signal);
            stepped.cycle(MANY, signal);
        }
        Runtime.getRuntime().halt(0);
    }

    private void cycle(int count, int signal) throws Throwable {
        RAISE.invokeExact(signal);
        sender.run(count);
        RAISE.invokeExact(signal);

        RAISE.invokeExact(signal);
        receiveOneByOne(count);
        RAISE.invokeExact(signal);

        sender.run(count);
        RAISE.invokeExact(signal);
        receiver.run(count);
        RAISE.invokeExact(signal);
    }

    private void receiveOneByOne(int count) {
        for (int i = 0; i < count; i++) {
            receiver.run(1);
        }
    }
}
