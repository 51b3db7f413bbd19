package io.casement.window.local;

import io.casement.shm.domain.EndpointRegistration;
import io.casement.shm.domain.SlotTable;
import io.casement.shm.memory.Word;

/** One origin's view of a window's slots: which origins are attached, whether they are alive, and how to wake them. */
final class OriginTable extends SlotTable {
    private static final int IDS_PER_SLOT = Integer.MAX_VALUE / SLOTS;

    /** This origin's id. It is never 0, and differs from the ids of the slot's earlier origins. */
    final int id;

    private final Word sleepers;

    /** Registers an origin in the slot that {@code file} holds, and clears any state that a dead origin left there. */
    OriginTable(WindowFile file, EndpointRegistration self, String name) {
        super(file.lease, file.memory, file.slot, self, name);
        sleepers = new Word(memory, WindowLayout.SLEEPERS);
        id = (Math.floorMod(turn - 1, IDS_PER_SLOT) + 1) * SLOTS + slot;
        memory.putLongRelease(own(WindowLayout.ID), id);
        memory.putLongRelease(own(WindowLayout.FLAG), 0);
        memory.putLongRelease(own(WindowLayout.LOCK), 0);
    }

    static int slotOf(long originId) {
        return (int) originId & (SLOTS - 1);
    }

    /** Returns whether the origin with this id still holds its slot. May make a system call. */
    boolean isAlive(long originId) {
        int other = slotOf(originId);
        return memory.getLongVolatile(field(other, WindowLayout.ID)) == originId && isHeld(other);
    }

    /** Asks {@link #wakeSleepers} to wake this origin. Each wake-up clears the request, so a waiter must repeat it. */
    void requestWakeUp() {
        if (startWaiting() || sleepers.getVolatile() == 0) {
            sleepers.getAndSet(1);
        }
    }

    /** Wakes the origins that asked for it. The caller must first change the awaited state, and do a full fence. */
    void wakeSleepers() {
        if (sleepers.getVolatile() != 0) {
            sleepers.getAndSet(0);
            wakeWaiters();
        }
    }
}
