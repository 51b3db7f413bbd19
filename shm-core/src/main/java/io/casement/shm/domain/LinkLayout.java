package io.casement.shm.domain;

import io.casement.shm.os.VirtualMemory;
import io.casement.shm.ring.CompletionRing;
import io.casement.shm.ring.HeaderRingLayout;
import org.agrona.BitUtil;

/**
 * The file that joins two endpoints, with a block and a direction for each side. Side 0 has the lower incarnation. A
 * link to oneself has side 0 only.
 *
 * <pre>
 * header   offset  bytes  field                                        writer          ordering
 *          0       12     magic number and version                     creator         before publishing
 *          16      8      ticket from the other side's endpoint file   creator         before publishing
 *          512     512    side 0
 *          1024    512    side 1
 *          4096           the direction that side 0 writes, then the one that side 1 writes
 *
 * side     0       64     name, padded with zeros                      creator         before publishing
 *          64      8      capacity of the header ring that it writes   creator         before publishing
 *          72      8      bytes that it will queue for the other       creator         before publishing
 *          128     8      status: flags, and doorbell bit &lt;&lt; 8         that side, or   atomic
 *                                                                      its survivor
 *
 * direction 0      4096   512 transfer states of 8 bytes               both            atomic
 *          4096    66304  completion ring
 *          70400          header ring
 * </pre>
 */
public final class LinkLayout {
    public static final int TRANSFER_SLOTS = 512;

    /** Status: this side has mapped the file. */
    public static final long ATTACHED = 1;
    /** Status: this side is not polling the link, so ring its doorbell. */
    public static final long QUIET = 2;
    /** Status: this side will send no more messages. */
    public static final long CLOSED = 4;
    /** Status: this side has let go of the file, and of the other's heap. */
    public static final long RELEASED = 8;
    /** Status: this side has so much waiting to be sent that it would rather not take more messages. */
    public static final long CONGESTED = 16;

    public static final int BELL_SHIFT = 8;

    static final FileFormat FORMAT = new FileFormat("CSMTLINK", 1);
    static final int TICKET = 16;

    static final int NAME = 0;
    static final int RING_CAPACITY = 64;
    static final int QUEUE_LIMIT = 72;
    static final int STATUS = 128;

    static final int COMPLETION_RING = TRANSFER_SLOTS * Long.BYTES;
    static final int HEADER_RING = COMPLETION_RING + CompletionRing.BYTES;

    private static final int SIDE_BYTES = 512;

    private LinkLayout() {}

    static int side(int side) {
        return SIDE_BYTES * (1 + side);
    }

    /** Where a direction starts, given the ring capacities of those before it. Also the length of a file of them. */
    static long after(int... capacities) {
        long offset = VirtualMemory.PAGE_BYTES;
        for (int capacity : capacities) {
            offset += BitUtil.align(HEADER_RING + HeaderRingLayout.bytes(capacity), VirtualMemory.PAGE_BYTES);
        }
        return offset;
    }
}
