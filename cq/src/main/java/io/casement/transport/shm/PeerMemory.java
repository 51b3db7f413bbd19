package io.casement.transport.shm;

import static java.util.Objects.requireNonNull;

import io.casement.shm.domain.Domain;
import io.casement.shm.domain.EndpointFile;
import io.casement.shm.domain.HeapFile;
import io.casement.shm.memory.Mapping;
import io.casement.shm.memory.Span;
import io.casement.shm.os.ProcessMemory;
import java.io.UncheckedIOException;
import java.lang.System.Logger.Level;
import java.util.function.Supplier;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/**
 * The one-copy paths to a peer. A location is an address in the sender's private memory if positive, and the complement
 * of an offset in its shared heap if negative.
 */
final class PeerMemory implements AutoCloseable {
    private final Domain domain;
    private final long incarnation;
    private final @Nullable EndpointFile peer;
    private final @Nullable ProcessMemory process;
    private final Supplier<@Nullable Mapping> ownHeap;
    private @Nullable Mapping heap;
    private boolean closed;

    PeerMemory(
            Domain domain,
            long incarnation,
            @Nullable EndpointFile peer,
            Supplier<@Nullable Mapping> ownHeap,
            boolean crossProcessCopy) {
        this.domain = domain;
        this.incarnation = incarnation;
        this.peer = peer;
        this.ownHeap = ownHeap;
        process = peer != null && crossProcessCopy ? peer.openMemory() : null;
    }

    long locate(Span bytes) {
        Mapping own = ownHeap.get();
        long offset = own == null ? -1 : bytes.offsetIn(own);
        return offset >= 0 ? ~offset : bytes.nativeAddress();
    }

    boolean fetch(long location, Span into, long from, long length) {
        if (location > 0) {
            // A pid can be reused, so the bytes count only if the peer is alive after they were read.
            return process != null
                    && into.copyFrom(process, location + from, from, length)
                    && requireNonNull(peer).isAlive();
        }
        Mapping source = heap();
        if (source == null || ~location > source.length() - from - length) {
            return false;
        }
        into.copyFrom(source, ~location + from, from, length);
        return true;
    }

    @Nullable
    Mapping heap() {
        return heap != null ? heap : mapHeap();
    }

    @Override
    public synchronized void close() {
        closed = true;
        CloseHelper.close(heap);
    }

    private synchronized @Nullable Mapping mapHeap() {
        try {
            heap = closed ? null : HeapFile.map(domain, incarnation);
        } catch (UncheckedIOException e) {
            System.getLogger("io.casement").log(Level.DEBUG, "Cannot map a peer's shared heap", e);
        }
        return heap;
    }
}
