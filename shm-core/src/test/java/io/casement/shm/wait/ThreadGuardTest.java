package io.casement.shm.wait;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ThreadGuardTest {
    private final ThreadGuard guard = new ThreadGuard("the thing");
    private final ExecutorService first = thread(Thread.ofPlatform().name("first"));
    private final ExecutorService second = thread(Thread.ofVirtual().name("second"));

    @AfterEach
    void endThreads() {
        first.close();
        second.close();
    }

    /** The first thread has just taken over, or has made enough calls since to have the bias. */
    @ParameterizedTest
    @ValueSource(ints = {0, 1, 100_000})
    void anOverlapIsRefusedForAsLongAsItLasts(int callsBefore) throws Exception {
        call(second, 1);
        call(first, callsBefore);
        ThreadGuard.Call held = on(first, guard::enter);

        assertRefused(second, "second", "first");
        assertRefused(second, "second", "first");
        close(first, held);

        held = on(second, guard::enter);
        assertRefused(first, "first", "second");
        close(second, held);
        call(first, 1);
    }

    @Test
    void theVeryFirstCallIsGuarded() throws Exception {
        on(first, guard::enter);
        assertRefused(second, "second", "first");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 100_000})
    void aNestedCallLeavesTheOuterOneInProgressEvenAfterARefusal(int callsBefore) throws Exception {
        call(second, 1);
        call(first, callsBefore);
        ThreadGuard.Call outer = on(first, guard::enter);

        for (int round = 0; round < 2; round++) {
            call(first, 1000);
            assertRefused(second, "second", "first");
        }
        close(first, outer);
        call(second, 1);
    }

    /** The runs grow faster than the run that earns the bias, so it is earned and revoked again and again. */
    @Test
    void callsPassBetweenThreadsAfterRunsOfAnyLength() throws Exception {
        for (int run = 1; run < 200_000; run *= 3) {
            for (ExecutorService thread : new ExecutorService[] {first, second}) {
                call(thread, run);
                close(thread, on(thread, guard::enter));
            }
        }
        on(second, guard::enter);
        assertRefused(first, "first", "second");
    }

    @Test
    void aThreadThatHasEndedIsNoObstacle() throws Exception {
        call(first, 10);
        first.close();
        call(second, 1);
    }

    @Test
    void aHandOverIsDescribedOnlyOnceThereHasBeenOne() throws Exception {
        call(first, 10);
        assertThat(on(first, guard::describeHandOver)).isEmpty();

        call(second, 10);
        assertThat(on(second, guard::describeHandOver)).containsSubsequence("\"second\"", "the thing", "\"first\"");
    }

    private void assertRefused(ExecutorService thread, String caller, String holder) {
        assertThatThrownBy(() -> on(thread, guard::enter))
                .cause()
                .isInstanceOf(IllegalStateException.class)
                .message()
                .containsSubsequence('"' + caller + '"', "the thing", '"' + holder + '"');
    }

    private void call(ExecutorService thread, int times) throws Exception {
        on(thread, () -> {
            for (int i = 0; i < times; i++) {
                guard.enter().close();
            }
            return times;
        });
    }

    private static void close(ExecutorService thread, ThreadGuard.Call call) throws Exception {
        thread.submit(call::close).get();
    }

    private static <T> T on(ExecutorService thread, Callable<T> work) throws Exception {
        return thread.submit(work).get();
    }

    private static ExecutorService thread(Thread.Builder builder) {
        return Executors.newSingleThreadExecutor(builder.factory());
    }
}
