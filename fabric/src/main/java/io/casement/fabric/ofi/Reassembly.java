package io.casement.fabric.ofi;

import io.casement.shm.memory.Mapping;
import java.nio.ByteBuffer;

/** Puts one pipe's datagrams back in order, since a provider may deliver or complete them in any. */
final class Reassembly {
    /** How many datagrams a sender may have out past the last that it knows was read. Providers do not push back. */
    static final int WINDOW = 16;

    private final Mapping memory;
    private final ByteBuffer bytes;
    private final int stride;

    /** Zero for a datagram that has not come. */
    private final int[] lengths = new int[WINDOW];

    private int next;
    private int taken;

    Reassembly(int maxLength) {
        stride = maxLength;
        memory = Mapping.anonymous((long) WINDOW * stride);
        bytes = memory.byteBuffer();
    }

    /** The sequence number of the first datagram that has not been read to its end. */
    int next() {
        return next;
    }

    boolean hasBytes() {
        return lengths[next & (WINDOW - 1)] > 0;
    }

    /** False if the datagram is outside the window or has come before. */
    boolean add(int sequence, ByteBuffer from, int index, int length) {
        int slot = sequence & (WINDOW - 1);
        if (Integer.compareUnsigned(sequence - next, WINDOW) >= 0 || lengths[slot] != 0) {
            return false;
        }
        bytes.put(slot * stride, from, index, length);
        lengths[slot] = length;
        return true;
    }

    int read(ByteBuffer into) {
        int start = into.position();
        while (hasBytes() && into.hasRemaining()) {
            int slot = next & (WINDOW - 1);
            int count = Math.min(lengths[slot] - taken, into.remaining());
            into.put(into.position(), bytes, slot * stride + taken, count).position(into.position() + count);
            taken += count;
            if (taken == lengths[slot]) {
                lengths[slot] = 0;
                taken = 0;
                next++;
            }
        }
        return into.position() - start;
    }

    void close() {
        memory.close();
    }
}
