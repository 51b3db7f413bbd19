package io.casement.shm.wait;

import io.casement.shm.memory.Mapping;
import io.casement.shm.os.Futex;
import io.casement.shm.raw.Raw;
import java.lang.invoke.VarHandle;

/**
 * The two words through which anyone gets an endpoint's attention: bits that say where to look, and the futex that it
 * sleeps on. Any thread of any process may ring or wake; the rest is for the endpoint's own thread.
 *
 * <p>Each side fences between its write and its read (bits then flag here, flag then bits there), so a ring is never
 * lost.
 */
public final class Doorbell {
    private final Mapping memory;
    private final long bitsOffset;
    private final long sleepingOffset;
    private final Futex futex;
    private final long bitsAddress;

    public Doorbell(Mapping memory, long bitsOffset, long sleepingOffset) {
        this.memory = memory;
        this.bitsOffset = bitsOffset;
        this.sleepingOffset = sleepingOffset;
        bitsAddress = memory.addressOf(bitsOffset, Long.BYTES);
        futex = memory.futex(sleepingOffset);
    }

    public void ring(long mask) {
        memory.changeBits(bitsOffset, 0, mask);
        wakeIfSleeping();
    }

    /** For a caller that has just changed something that the endpoint may be waiting for. */
    public void wake() {
        VarHandle.fullFence();
        wakeIfSleeping();
    }

    /** The bits rung since the last call. */
    public long take() {
        return isRung() ? memory.getAndSetLong(bitsOffset, 0) : 0;
    }

    public boolean isRung() {
        return Raw.getLongAcquire(this, bitsAddress) != 0;
    }

    /** After this the caller must look once more for what it awaits, and only then {@link #sleep}. */
    public void announceSleep() {
        memory.getAndSetInt(sleepingOffset, 1);
    }

    /** Gives true if someone has woken the endpoint since {@link #announceSleep}. */
    boolean sleep(long timeoutNanos) {
        futex.sleepWhile(1, timeoutNanos);
        return memory.getIntVolatile(sleepingOffset) == 0;
    }

    private void wakeIfSleeping() {
        if (memory.getIntVolatile(sleepingOffset) != 0 && memory.getAndSetInt(sleepingOffset, 0) != 0) {
            futex.wakeAll();
        }
    }
}
