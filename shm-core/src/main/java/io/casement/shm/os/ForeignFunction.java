package io.casement.shm.os;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.Collections;

/** A C function that takes up to nine integers or pointers. Calling it allocates nothing. See {@link Foreign}. */
@SuppressWarnings("restricted")
public final class ForeignFunction {
    private static final int ARGUMENTS = 9;

    // On both supported ABIs the caller removes the arguments, so a function ignores those that it does not take.
    private static final MethodHandle ANY_FUNCTION = Linker.nativeLinker()
            .downcallHandle(FunctionDescriptor.of(
                    JAVA_LONG, Collections.nCopies(ARGUMENTS, JAVA_LONG).toArray(MemoryLayout[]::new)));

    private final MemorySegment address;
    private final long[] a = new long[ARGUMENTS];

    public ForeignFunction(long address) {
        this.address = MemorySegment.ofAddress(address);
    }

    /** One call, for set-up. A function that returns an {@code int} leaves the upper half of the result undefined. */
    public static long call(long address, long... arguments) {
        ForeignFunction function = new ForeignFunction(address);
        System.arraycopy(arguments, 0, function.a, 0, arguments.length);
        return function.call();
    }

    /** Sets an argument, which stays for later calls. They start as zeros. For one thread at a time. */
    public ForeignFunction with(int index, long value) {
        a[index] = value;
        return this;
    }

    public long call() {
        try {
            return (long) ANY_FUNCTION.invokeExact(address, a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8]);
        } catch (Throwable thrown) {
            throw Libc.unchecked(thrown);
        }
    }
}
