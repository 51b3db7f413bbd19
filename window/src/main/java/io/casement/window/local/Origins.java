package io.casement.window.local;

import io.casement.shm.domain.Domain;
import io.casement.shm.domain.EndpointFile;
import io.casement.shm.domain.Names;
import io.casement.shm.domain.Residence;
import io.casement.shm.memory.CorruptFileException;
import io.casement.shm.memory.Mapping;
import java.io.UncheckedIOException;
import org.agrona.CloseHelper;
import org.agrona.collections.Int2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/** The slots of a window, as one origin sees them: who is there, whether they live, and how to wake them. */
final class Origins implements AutoCloseable {
    private static final int ID_MASK = Integer.MAX_VALUE;

    final int slot;
    /** Never 0, and not used again by a later origin of this slot. */
    final int id;

    private final WindowFile file;
    private final Mapping memory;
    private final Domain domain;
    private final Int2ObjectHashMap<EndpointFile> endpoints = new Int2ObjectHashMap<>();
    private boolean closed;

    /** Moves into the file's slot under a name, clearing whatever a dead origin left there. */
    Origins(WindowFile file, Residence self, String name) {
        this.file = file;
        memory = file.memory;
        domain = self.domain();
        slot = file.slot;
        int turns = (int) (memory.getLong(own(WindowLayout.ID)) / WindowLayout.SLOTS);
        id = (turns % (ID_MASK / WindowLayout.SLOTS) + 1) * WindowLayout.SLOTS + slot;
        memory.putLong(own(WindowLayout.INCARNATION), self.file().incarnation());
        Names.write(memory, own(WindowLayout.NAME), name);
        memory.putLongRelease(own(WindowLayout.ID), id);
        memory.putLongRelease(own(WindowLayout.WAITING), 0);
        memory.putLongRelease(own(WindowLayout.FLAG), 0);
        memory.putLongRelease(own(WindowLayout.LOCK), 0);
        for (long used = memory.getLongVolatile(WindowLayout.SLOTS_USED); used <= slot; ) {
            memory.compareAndExchangeLong(WindowLayout.SLOTS_USED, used, slot + 1L);
            used = memory.getLongVolatile(WindowLayout.SLOTS_USED);
        }
    }

    /** The offset of a field of this origin's slot. */
    long own(int field) {
        return WindowLayout.field(slot, field);
    }

    /** Slots from here on have never been used. */
    int count() {
        return Math.clamp(memory.getLongVolatile(WindowLayout.SLOTS_USED), 0, WindowLayout.SLOTS);
    }

    static int slotOf(long originId) {
        return (int) originId & (WindowLayout.SLOTS - 1);
    }

    /** Makes a system call. */
    boolean isOccupied(int otherSlot) {
        return file.isHeld(otherSlot);
    }

    /** May make a system call. */
    boolean isAlive(long originId) {
        int otherSlot = slotOf(originId);
        return memory.getLongVolatile(WindowLayout.field(otherSlot, WindowLayout.ID)) == originId
                && isOccupied(otherSlot);
    }

    /** The name of a slot's endpoint, for an error. */
    String nameOf(int otherSlot) {
        try {
            return Names.read(memory, WindowLayout.field(otherSlot, WindowLayout.NAME));
        } catch (CorruptFileException beingRewritten) {
            return "the origin in slot " + otherSlot;
        }
    }

    /** Asks to be woken by {@link #wakeSleepers}. To be repeated while the wait lasts, since each wake-up clears it. */
    void wantWaking() {
        if (memory.getLongVolatile(WindowLayout.SLEEPERS) == 0 || memory.getLong(own(WindowLayout.WAITING)) == 0) {
            memory.putLongRelease(own(WindowLayout.WAITING), 1);
            memory.getAndSetLong(WindowLayout.SLEEPERS, 1);
        }
    }

    void stopWaiting() {
        memory.putLongRelease(own(WindowLayout.WAITING), 0);
    }

    /** For a caller that has changed what others may be waiting for, and then fenced. */
    void wakeSleepers() {
        if (memory.getLongVolatile(WindowLayout.SLEEPERS) != 0) {
            wakeEach();
        }
    }

    @Override
    public synchronized void close() {
        closed = true;
        CloseHelper.closeAll(endpoints.values());
    }

    private synchronized void wakeEach() {
        memory.getAndSetLong(WindowLayout.SLEEPERS, 0);
        for (int other = count() - 1; other >= 0 && !closed; other--) {
            boolean waiting =
                    other != slot && memory.getLongVolatile(WindowLayout.field(other, WindowLayout.WAITING)) != 0;
            EndpointFile endpoint = waiting ? endpointIn(other) : null;
            if (endpoint != null) {
                endpoint.doorbell().wake();
            }
        }
    }

    /**
     * Origins need not be one another's peers, so a sleeper's doorbell is looked up the first time that it is needed.
     */
    private @Nullable EndpointFile endpointIn(int other) {
        long incarnation = memory.getLong(WindowLayout.field(other, WindowLayout.INCARNATION));
        EndpointFile endpoint = endpoints.get(other);
        if (endpoint != null && endpoint.incarnation() == incarnation) {
            return endpoint;
        }
        CloseHelper.close(endpoints.remove(other));
        try {
            endpoint = EndpointFile.find(domain, nameOf(other), incarnation);
        } catch (UncheckedIOException unreadable) {
            // Its sleep is bounded, so it is only late.
            endpoint = null;
        }
        if (endpoint != null) {
            endpoints.put(other, endpoint);
        } else {
            // Dead, so do not look again. If a successor has just moved in, it will ask again.
            memory.putLongRelease(WindowLayout.field(other, WindowLayout.WAITING), 0);
        }
        return endpoint;
    }
}
