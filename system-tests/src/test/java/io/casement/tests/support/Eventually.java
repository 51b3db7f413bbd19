package io.casement.tests.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** Waits for something that another thread or process brings about. */
public final class Eventually {
    private Eventually() {}

    public static void until(BooleanSupplier condition) {
        long deadline = System.nanoTime() + Sandbox.PATIENCE.toNanos();
        for (int tries = 0; !condition.getAsBoolean(); tries++) {
            assertThat(System.nanoTime() - deadline).as("time left").isNegative();
            if (tries > 1000) {
                LockSupport.parkNanos(100_000);
            }
        }
    }

    public static <T> T get(Supplier<T> attempt) {
        AtomicReference<T> result = new AtomicReference<>();
        until(() -> result.updateAndGet(_ -> attempt.get()) != null);
        return result.get();
    }
}
