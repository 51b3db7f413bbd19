package io.casement.shm.domain;

import io.casement.shm.memory.CorruptFileException;
import io.casement.shm.memory.Mapping;
import io.casement.shm.os.OpenFile;
import io.casement.shm.os.VirtualMemory;
import java.nio.file.Path;
import org.agrona.BitUtil;

/**
 * The file {@code INCARNATION.heap}, from which an endpoint's shared buffers come: a header page, then the buffers. It
 * is sparse, and its owner gives it real pages from the start onwards as they are needed. Which ranges are free is
 * known to the owner alone. The file outlives its owner for as long as one of its links does.
 */
public final class HeapFile implements AutoCloseable {
    /** The offset of the first buffer. */
    public static final long START = VirtualMemory.PAGE_BYTES;

    private static final FileFormat FORMAT = new FileFormat("CSMTHEAP", 1);
    private static final long GROWTH_BYTES = 1 << 16;

    private final Domain domain;
    private final Path path;
    private final Mapping memory;
    private final OpenFile file;
    private long backed = START;

    public HeapFile(Domain domain, long owner, long capacity) {
        this.domain = domain;
        path = domain.resolve(FileNames.heap(owner));
        try (Draft draft = new Draft(domain, owner, FileNames.heap(owner), FORMAT, START + capacity, START)) {
            if (!draft.publish()) {
                throw new CorruptFileException(path.toString(), "it exists already");
            }
            memory = draft.memory();
            file = draft.takeHolder();
        }
    }

    /** Maps another endpoint's heap. */
    public static Mapping map(Domain domain, long owner) {
        Path path = domain.resolve(FileNames.heap(owner));
        try (OpenFile file = OpenFile.open(path)) {
            if (file == null) {
                throw new CorruptFileException(path.toString(), "it has been deleted");
            }
            return FORMAT.map(file, false);
        }
    }

    public Mapping memory() {
        return memory;
    }

    /** Whether everything before this offset has real pages. */
    public boolean isBackedTo(long end) {
        return end <= backed;
    }

    /** Gives real pages to everything before this offset, or throws if there is no room. */
    public void backTo(long end) {
        if (!isBackedTo(end)) {
            long target = Math.min(BitUtil.align(end, GROWTH_BYTES), memory.length());
            domain.requireRoom(path, target - backed);
            domain.allocate(file, path, backed, target - backed);
            backed = target;
        }
    }

    @Override
    public void close() {
        memory.close();
        file.close();
    }
}
