package io.casement.shm.domain;

import io.casement.shm.memory.CorruptFileException;
import io.casement.shm.memory.Mapping;
import io.casement.shm.os.OpenFile;
import io.casement.shm.ring.HeaderRingLayout;
import java.nio.file.Path;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One side's view of a link's file. Any thread may use or close it. */
public final class LinkFile implements AutoCloseable {
    private final Path path;
    private final Mapping memory;
    private final LinkName name;
    private final long peerIncarnation;
    private final String peerName;
    private final Side own;
    private final Side peer;

    /** Where one side's status and direction lie, and the limits that it set. */
    public record Side(long status, long direction, int ringCapacity, long queueLimit) {
        public long transferState(int slot) {
            return direction + (long) Objects.checkIndex(slot, LinkLayout.TRANSFER_SLOTS) * Long.BYTES;
        }

        public long completionRing() {
            return direction + LinkLayout.COMPLETION_RING;
        }

        public long headerRing() {
            return direction + LinkLayout.HEADER_RING;
        }
    }

    private LinkFile(Path path, Mapping memory, LinkName name, long self) {
        this.path = path;
        this.memory = memory;
        this.name = name;
        peerIncarnation = name.otherThan(self);
        peerName = Names.read(memory, LinkLayout.side(name.sideOf(peerIncarnation)) + LinkLayout.NAME);
        Side first = readSide(memory, 0, LinkLayout.after());
        Side second = peerIncarnation == self ? first : readSide(memory, 1, LinkLayout.after(first.ringCapacity));
        own = name.sideOf(self) == 0 ? first : second;
        peer = name.sideOf(self) == 0 ? second : first;
    }

    /** Makes the link, or gives null if the other side got there first. */
    public static @Nullable LinkFile create(Domain domain, LinkName name, EndpointFile self, EndpointFile other) {
        EndpointFile first = name.sideOf(self.incarnation()) == 0 ? self : other;
        EndpointFile second = name.sideOf(self.incarnation()) == 0 ? other : self;
        long length = name.low() == name.high()
                ? LinkLayout.after(first.ringCapacity())
                : LinkLayout.after(first.ringCapacity(), second.ringCapacity());
        try (Draft draft = new Draft(domain, self.incarnation(), name.fileName(), LinkLayout.FORMAT, length, length)) {
            Mapping memory = draft.memory();
            memory.putLong(LinkLayout.TICKET, other.takeTicket());
            writeSide(memory, 0, first);
            writeSide(memory, 1, second);
            LinkFile file = new LinkFile(domain.resolve(name.fileName()), memory, name, self.incarnation());
            return draft.publish() ? file : null;
        }
    }

    /** Maps a link that the other side made, or gives null if it is not there. */
    public static @Nullable LinkFile open(Domain domain, LinkName name, long self) {
        Path path = domain.resolve(name.fileName());
        try (OpenFile file = OpenFile.open(path)) {
            if (file == null) {
                return null;
            }
            Mapping memory = LinkLayout.FORMAT.map(file, true);
            try {
                return new LinkFile(path, memory, name, self);
            } catch (CorruptFileException e) {
                memory.close();
                throw e;
            }
        }
    }

    public Mapping memory() {
        return memory;
    }

    public LinkName name() {
        return name;
    }

    public String peerName() {
        return peerName;
    }

    public long peerIncarnation() {
        return peerIncarnation;
    }

    /** Orders the links that others made to one endpoint: a process's link comes before its successor's. */
    public long ticket() {
        return memory.getLong(LinkLayout.TICKET);
    }

    public Side own() {
        return own;
    }

    public Side peer() {
        return peer;
    }

    /** Says that this side has finished with the file, and removes it if the other has too. */
    public void release() {
        // Each side sets its flag before it reads the other's, so at least one of them removes the file.
        memory.changeBits(own.status, 0, LinkLayout.CLOSED | LinkLayout.RELEASED);
        if (isReleasedBy(peer)) {
            OpenFile.remove(path);
        }
    }

    boolean isReleasedBy(Side side) {
        return (memory.getLongVolatile(side.status) & LinkLayout.RELEASED) != 0;
    }

    @Override
    public void close() {
        memory.close();
    }

    private static void writeSide(Mapping memory, int side, EndpointFile endpoint) {
        int block = LinkLayout.side(side);
        Names.write(memory, block + LinkLayout.NAME, endpoint.name());
        memory.putLong(block + LinkLayout.RING_CAPACITY, endpoint.ringCapacity());
        memory.putLong(block + LinkLayout.QUEUE_LIMIT, endpoint.queueLimit());
    }

    private static Side readSide(Mapping memory, int side, long direction) {
        int block = LinkLayout.side(side);
        long capacity = memory.getLong(block + LinkLayout.RING_CAPACITY);
        long queueLimit = memory.getLong(block + LinkLayout.QUEUE_LIMIT);
        if (!HeaderRingLayout.isValidCapacity(capacity) || queueLimit < HeaderRingLayout.MIN_CAPACITY) {
            throw new CorruptFileException(
                    memory, "it gives a ring size of " + capacity + " and a queue limit of " + queueLimit);
        }
        long needed = direction + LinkLayout.HEADER_RING + HeaderRingLayout.bytes((int) capacity);
        if (needed > memory.length()) {
            throw new CorruptFileException(memory, "it has " + memory.length() + " bytes and needs " + needed);
        }
        return new Side(block + LinkLayout.STATUS, direction, (int) capacity, queueLimit);
    }
}
