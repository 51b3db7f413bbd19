package io.casement.shm.domain;

import io.casement.shm.memory.Mapping;
import java.io.UncheckedIOException;
import org.agrona.CloseHelper;
import org.agrona.collections.Int2ObjectHashMap;

/**
 * Wakes the holders of a file's slots. They need not be one another's peers, so each one's doorbell is looked up the
 * first time that it is needed. Any thread may use or close it.
 */
public final class Doorbells implements AutoCloseable {
    private final Domain domain;
    private final Int2ObjectHashMap<EndpointFile> endpoints = new Int2ObjectHashMap<>();
    private boolean closed;

    public Doorbells(Domain domain) {
        this.domain = domain;
    }

    /** Wakes the endpoint whose incarnation and name are at these offsets. False if it cannot be found. */
    public synchronized boolean wake(int slot, Mapping memory, long incarnationOffset, long nameOffset) {
        long incarnation = memory.getLong(incarnationOffset);
        EndpointFile endpoint = endpoints.get(slot);
        if (endpoint == null || endpoint.incarnation() != incarnation) {
            CloseHelper.close(endpoints.remove(slot));
            try {
                endpoint = closed ? null : EndpointFile.find(domain, Names.read(memory, nameOffset), incarnation);
            } catch (UncheckedIOException unreadable) {
                // Its sleep is bounded, so it is only late.
                endpoint = null;
            }
            if (endpoint == null) {
                return false;
            }
            endpoints.put(slot, endpoint);
        }
        endpoint.doorbell().wake();
        return true;
    }

    @Override
    public synchronized void close() {
        closed = true;
        CloseHelper.closeAll(endpoints.values());
        endpoints.clear();
    }
}
