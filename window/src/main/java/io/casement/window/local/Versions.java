package io.casement.window.local;

import static io.casement.window.local.WindowLayout.DATA;

import io.casement.shm.memory.Mapping;
import io.casement.window.TornWriteException;
import io.casement.window.Window;
import io.casement.window.base.Rules;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;

/**
 * Versioned records: a sequence lock that names its writer, so that a death part of the way through is known.
 *
 * <pre>
 * offset  bytes  field                                        writer           ordering
 * 0       8      twice the version, plus 1 during a write     the next field   fenced before the data, released after
 * 8       8      the id of the origin that is writing, or 0   any origin       compare-and-set; release
 * 16             the data
 * </pre>
 */
final class Versions {
    private static final int WRITER = 8;

    private final Rules rules;
    private final Mapping memory;
    private final Origins origins;
    private final Stall stall;

    Versions(Rules rules, Mapping memory, Origins origins, Stall stall) {
        this.rules = rules;
        this.memory = memory;
        this.origins = origins;
        this.stall = stall;
    }

    long write(long offset, MemorySegment source) {
        long record = DATA + offset;
        if (memory.compareAndExchangeLong(record + WRITER, 0, origins.id) != 0) {
            awaitTurn(record + WRITER);
        }
        try {
            // Already odd if the last writer died.
            long writing = memory.getLong(record) | 1;
            memory.putLongRelease(record, writing);
            VarHandle.storeStoreFence();
            memory.putBytes(record + Window.VERSION_BYTES, source, 0, source.byteSize());
            memory.putLongRelease(record, writing + 1);
            return (writing + 1) >>> 1;
        } finally {
            memory.putLongRelease(record + WRITER, 0);
        }
    }

    long read(long offset, MemorySegment into) {
        long record = DATA + offset;
        for (long last = -1; ; ) {
            long before = memory.getLongVolatile(record);
            if ((before & 1) == 0) {
                memory.getBytes(record + Window.VERSION_BYTES, into, 0, into.byteSize());
                VarHandle.loadLoadFence();
                if (memory.getLongVolatile(record) == before) {
                    return before >>> 1;
                }
            }
            if (last == -1) {
                stall.begin(rules.timeoutNanos(), false);
            } else if (before != last) {
                stall.noteProgress();
            }
            last = before & Long.MAX_VALUE;
            long writer = memory.getLongVolatile(record + WRITER);
            // The writer first: if it is gone and the sequence is still the same odd number, nobody will finish that
            // write.
            if ((before & 1) == 1 && isGone(writer) && memory.getLongVolatile(record) == before) {
                throw new TornWriteException("The record at offset " + offset + " of the " + rules
                        + " is torn: its writer" + " died during write " + ((before + 1) >>> 1)
                        + ". It can be read again after its next write");
            }
            pause(writer);
        }
    }

    private void awaitTurn(long writerField) {
        stall.begin(rules.timeoutNanos(), false);
        while (true) {
            long writer = memory.getLongVolatile(writerField);
            if (!isGone(writer)) {
                pause(writer);
            } else if (memory.compareAndExchangeLong(writerField, writer, origins.id) == writer) {
                return;
            }
        }
    }

    private boolean isGone(long writer) {
        return writer == 0 || (stall.isCheckDue() && !origins.isAlive(writer));
    }

    private void pause(long writer) {
        stall.foundAlive();
        if (!stall.pause()) {
            throw rules.stalledBy(
                    writer == 0 ? "its writer" : origins.nameOf(Origins.slotOf(writer)), "a versioned write", 0);
        }
    }
}
