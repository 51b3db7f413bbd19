package io.casement.tests.support;

import static io.casement.tests.support.Sandbox.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.Set;
import java.util.concurrent.FutureTask;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** Another thread, held inside a call until this is closed. */
public final class BusyThread implements AutoCloseable {
    private final FutureTask<?> call;
    private final Runnable release;

    /** Returns once {@code isInside} is true. {@code release} lets the call end. */
    public BusyThread(Runnable work, BooleanSupplier isInside, Runnable release) {
        this.release = release;
        call = new FutureTask<>(work, null);
        Thread.ofPlatform().name("busy").daemon().start(call);
        Eventually.until(() -> call.isDone() || isInside.getAsBoolean());
        assertThat(call).isNotDone();
    }

    /**
     * Calls every public method of a type, static ones too, but those named in {@code forAnyThread}. Each argument is
     * the first of {@code samples} that fits, or 8 if it is a number.
     */
    public <T> void assertRefusesAll(Class<T> type, T target, Set<String> forAnyThread, List<?> samples) {
        List<Method> methods = Stream.of(type.getDeclaredMethods())
                .filter(method -> Modifier.isPublic(method.getModifiers()) && !forAnyThread.contains(method.getName()))
                .toList();
        assertThat(methods).isNotEmpty();
        for (Method method : methods) {
            Object[] arguments = Stream.of(method.getParameterTypes())
                    .map(parameter -> sampleOf(parameter, samples))
                    .toArray();
            assertThatThrownBy(() -> method.invoke(target, arguments), "%s", method)
                    .cause()
                    .isInstanceOf(IllegalStateException.class)
                    .hasMessageContainingAll(
                            "\"busy\"", '"' + Thread.currentThread().getName() + '"');
        }
    }

    /** Lets the call end, and requires that it came to no harm. */
    @Override
    public void close() {
        release.run();
        assertThat(call).succeedsWithin(PATIENCE);
    }

    private static Object sampleOf(Class<?> type, List<?> samples) {
        // Reflection widens a byte to any other number.
        return type.isPrimitive()
                ? (Object) (byte) 8
                : samples.stream()
                        .filter(type::isInstance)
                        .findFirst()
                        .orElseThrow(() -> new AssertionError("There is no sample of " + type));
    }
}
