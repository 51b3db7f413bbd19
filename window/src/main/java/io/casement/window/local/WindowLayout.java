package io.casement.window.local;

import io.casement.shm.domain.FileFormat;
import io.casement.shm.os.VirtualMemory;
import org.agrona.BitUtil;

/**
 * The file {@code OWNER@NAME.window}. Whoever has it open is an <i>origin</i>, and takes a slot by becoming the holder
 * of that number. The owner has slot 0. An origin's id is its slot, plus 256 times the number of times that it was
 * taken.
 *
 * <pre>
 * header  offset  bytes  field                                           writer        ordering
 *         0       12     magic number and version                        owner         before publishing
 *         16      8      size of the data                                owner         before publishing
 *         24      8      the owner's incarnation                         owner         release
 *         128     8      1 once another window has taken this name       next owner    atomic
 *         136     8      how many slots have ever been in use            any origin    atomic
 *         144     8      1 if an origin may be asleep; a hint            any origin    atomic
 *         256     8      gate: 0, or its holder's id &lt;&lt; 32 | a count     any origin    atomic
 *         264     8      the id of an origin that waits for the gate     any origin    release; a hint
 *         384     8      the next lock ticket                            any origin    atomic
 *         392     8      1 from an exclusive lock to its normal unlock   that holder   release
 *         4096    65536  256 slots
 *         69632          the data
 *
 * slot    0       8      atomic flag: 0; minus its id; or the gate       its origin    atomic, release
 *                        value that it is waiting out
 *         128     8      lock: 0; ticket &lt;&lt; 1 | 1 if exclusive; or      its origin    release
 *                        while it draws, minus that with its id
 *         136     8      id                                              its origin    release
 *         144     8      1 while it wants waking                         its origin    release
 *         152     8      its endpoint's incarnation                      its origin    before the id
 *         192     64     its endpoint's name, padded with zeros          its origin    before the id
 * </pre>
 *
 * Anyone may clear the gate, or the flag or lock of a slot, by compare-and-set once its origin is dead.
 */
final class WindowLayout {
    static final FileFormat FORMAT = new FileFormat("CSMTWNDW", 1);

    static final int SIZE = 16;
    static final int OWNER = 24;
    static final int REPLACED = 128;
    static final int SLOTS_USED = 136;
    static final int SLEEPERS = 144;
    static final int GATE = 256;
    static final int GATE_WANTED = 264;
    static final int NEXT_TICKET = 384;
    static final int UNFINISHED = 392;

    static final int SLOTS = 256;
    static final int OWNER_SLOT = 0;
    static final int FLAG = 0;
    static final int LOCK = 128;
    static final int ID = 136;
    static final int WAITING = 144;
    static final int INCARNATION = 152;
    static final int NAME = 192;

    private static final int SLOT_BYTES = 256;

    static final int DATA = VirtualMemory.PAGE_BYTES + SLOTS * SLOT_BYTES;

    private WindowLayout() {}

    static long field(int slot, int field) {
        return VirtualMemory.PAGE_BYTES + (long) slot * SLOT_BYTES + field;
    }

    /** Padded so that the word around the last byte exists. */
    static long fileLength(long size) {
        return DATA + BitUtil.align(size, Long.BYTES);
    }
}
