package io.casement.shm.domain;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.casement.shm.memory.CorruptFileException;
import io.casement.shm.memory.Mapping;
import io.casement.shm.os.Fifo;
import io.casement.shm.os.OpenFile;
import io.casement.shm.os.ProcessMemory;
import io.casement.shm.ring.RingSize;
import io.casement.shm.wait.Doorbell;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.OptionalLong;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/** A mapping of an endpoint's file, by its owner or any other process. Any thread may use or close it. */
public final class EndpointFile implements AutoCloseable {
    private final String name;
    private final OpenFile probe;
    private final Mapping memory;
    private final long incarnation;
    private final Doorbell doorbell;

    // Guarded by the monitor. The FIFO is opened when a virtual thread is first to be woken.
    private @Nullable Fifo wakeUpFifo;
    private boolean closed;

    private EndpointFile(String name, OpenFile probe) {
        this.name = name;
        this.probe = probe;
        memory = EndpointLayout.FORMAT.map(probe, EndpointLayout.MIN_BYTES, false);
        incarnation = memory.getLong(EndpointLayout.INCARNATION);
        doorbell = new Doorbell(memory, EndpointLayout.DOORBELL, EndpointLayout.SLEEPING, this::writeToFifo);
    }

    /** Returns the live endpoint of this name, or null if there is none. */
    public static @Nullable EndpointFile find(Domain domain, String name) {
        return open(domain, name, false);
    }

    public static @Nullable EndpointFile findAliveOrDead(Domain domain, String name) {
        return open(domain, name, true);
    }

    private static @Nullable EndpointFile open(Domain domain, String name, boolean evenIfDead) {
        OpenFile file = OpenFile.open(domain.resolve(FileNames.endpoint(name)));
        EndpointFile found = null;
        try {
            if (file != null && (evenIfDead || isOwnerAlive(file))) {
                found = new EndpointFile(name, file);
            }
            return found;
        } finally {
            if (found == null) {
                CloseHelper.close(file);
            }
        }
    }

    /** As {@link #find(Domain, String)}, but also returns null if another incarnation has the name. */
    public static @Nullable EndpointFile find(Domain domain, String name, long incarnation) {
        EndpointFile found = find(domain, name);
        if (found != null && found.incarnation != incarnation) {
            found.close();
            return null;
        }
        return found;
    }

    /** Returns the incarnation of the live endpoint whose file this is, even if the file is of another version. */
    static OptionalLong liveIncarnation(Path path) {
        try (OpenFile file = OpenFile.open(path);
                Mapping header =
                        file != null && isOwnerAlive(file) ? EndpointLayout.FORMAT.mapAnyVersion(file) : null) {
            return header == null ? OptionalLong.empty() : OptionalLong.of(header.getLong(EndpointLayout.INCARNATION));
        }
    }

    private static boolean isOwnerAlive(OpenFile file) {
        return HeldFiles.isHeldBy(file, 0);
    }

    public String name() {
        return name;
    }

    public long incarnation() {
        return incarnation;
    }

    public long pid() {
        return memory.getLong(EndpointLayout.PID);
    }

    public Doorbell doorbell() {
        return doorbell;
    }

    /** Returns the whole file, for the counters, whose layout this module does not know. */
    public Mapping memory() {
        return memory;
    }

    /** Adjusts the count of links. Only the owner's transports may call this. */
    public void countLinks(long change) {
        memory.getAndAddLong(EndpointLayout.LINKS, change);
    }

    public long linkLimit() {
        return memory.getLong(EndpointLayout.LINK_LIMIT);
    }

    /** The owner counts a link when it adopts it, so links created before then can exceed the limit. */
    public boolean hasRoomForLink() {
        return memory.getLongVolatile(EndpointLayout.LINKS) < linkLimit();
    }

    public void requireRoomForLink() {
        if (!hasRoomForLink()) {
            throw new IllegalStateException("The endpoint " + name + " has " + linkLimit()
                    + " peers, which is its casement.peer.limit. Close some, or raise that");
        }
    }

    /** Tests the owner's lock with a system call. Allocates nothing. */
    public boolean isAlive() {
        return isOwnerAlive(probe);
    }

    /** Returns a reader of the owner's private memory, or null if access is denied or its pid is foreign here. */
    public @Nullable ProcessMemory openMemory() {
        ProcessMemory reader = new ProcessMemory(pid());
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment token = arena.allocate(JAVA_LONG);
            boolean read = reader.read(memory.getLong(EndpointLayout.TOKEN_ADDRESS), token, 0, Long.BYTES);
            return read && token.get(JAVA_LONG, 0) == incarnation ? reader : null;
        }
    }

    /** Returns false if the owner has {@code casement.shm} off. */
    public boolean sharesMemory() {
        return memory.getLong(EndpointLayout.FABRIC_ONLY) == 0;
    }

    public boolean joinsGroups() {
        return (memory.getInt(EndpointLayout.FEATURES) & EndpointLayout.NO_GROUPS) == 0;
    }

    /** Returns true if a link between the two uses shared memory, as a link to oneself always does. */
    public boolean sharesMemoryWith(EndpointFile other) {
        return (sharesMemory() && other.sharesMemory()) || incarnation == other.incarnation;
    }

    /** Publishes the owner's encoded fabric address. Only the owner may call this, once. */
    public void publishEncodedAddress(byte[] encoded) {
        memory.putBytes(EndpointLayout.ADDRESS, encoded, 0, encoded.length);
        memory.putLongRelease(EndpointLayout.ADDRESS_LENGTH, encoded.length);
    }

    /** Returns the owner's encoded fabric address, or null if it has not published one. */
    public byte @Nullable [] encodedAddress() {
        long length = memory.getLongVolatile(EndpointLayout.ADDRESS_LENGTH);
        if (length < 0 || length > EndpointLayout.HEADER_BYTES - EndpointLayout.ADDRESS) {
            throw new CorruptFileException(memory, "it gives a fabric address of " + length + " bytes");
        }
        byte[] encoded = new byte[(int) length];
        memory.getBytes(EndpointLayout.ADDRESS, encoded, 0, encoded.length);
        return length == 0 ? null : encoded;
    }

    /** Asks the owner's conductor to look for new links and dead peers. */
    public void signal() {
        memory.getAndAddInt(EndpointLayout.SIGNALS, 1);
        try (Fifo fifo = openFifo()) {
            if (fifo != null) {
                fifo.signal();
            }
        }
    }

    public int signalCount() {
        return memory.getIntVolatile(EndpointLayout.SIGNALS);
    }

    /** Opens the owner's FIFO for writing. Returns null if the owner has none, or has gone. */
    public @Nullable Fifo openFifo() {
        return Fifo.openToWrite(probe.path().resolveSibling(FileNames.fifo(incarnation)));
    }

    /** Stops peers from creating new links. The owner calls this before it ends the existing ones. */
    public void announceClosing() {
        memory.getAndSetLong(EndpointLayout.CLOSING, 1);
    }

    public boolean isClosing() {
        return memory.getLongVolatile(EndpointLayout.CLOSING) != 0;
    }

    @Override
    public synchronized void close() {
        closed = true;
        CloseHelper.closeAll(memory, probe, wakeUpFifo);
    }

    long takeTicket() {
        return memory.getAndAddLong(EndpointLayout.TICKETS, 1);
    }

    RingSize ringSize() {
        return LinkFile.readRingSize(memory, EndpointLayout.RING_CAPACITY, EndpointLayout.RING_MINIMUM);
    }

    public long queueLimit() {
        return memory.getLong(EndpointLayout.QUEUE_LIMIT);
    }

    private synchronized void writeToFifo() {
        if (wakeUpFifo == null && !closed) {
            wakeUpFifo = openFifo();
        }
        if (wakeUpFifo != null) {
            wakeUpFifo.signal();
        }
    }
}
