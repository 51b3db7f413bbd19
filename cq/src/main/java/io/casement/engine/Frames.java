package io.casement.engine;

import io.casement.inline.Tally;
import io.casement.monitor.DataPath;
import io.casement.shm.ring.RecordLayout;
import io.casement.transport.Link;

/**
 * What the engine puts in a link's frames and control words.
 *
 * <pre>
 * frame type: context &lt;&lt; 4 | HAS_DATA | kind
 *
 * kind     word                   payload
 * INLINE   tag                    the message, then 8 bytes of immediate data if it has any
 * OFFER    tag                    length, immediate data, transfer slot, location: 8 bytes each
 * GIFT     tag                    length, offset in a heap, 1 if that heap is the receiver's own: 8 bytes each
 * CHUNK    attempt &lt;&lt; 32 | slot   the next bytes of an accepted transfer
 * NOTICE   see Membership         none
 *
 * control          word                   meaning
 * ACCEPT           attempt &lt;&lt; 32 | slot   send this transfer in chunks, from its start
 * FINISHED         slot                   the receiver has done with this slot
 * WITHDRAWN        slot                   the sender has given up: see the slot's state
 * RETURNED         heap offset            the receiver has closed a buffer that it was given
 * CREDIT + lane    bytes                  the total of all the charges that the receiver has cleared
 * </pre>
 */
final class Frames {
    static final int INLINE = 1;
    static final int OFFER = 2;
    static final int GIFT = 3;
    static final int CHUNK = 4;
    static final int NOTICE = 5;
    static final int KIND_MASK = 7;
    static final int HAS_DATA = 8;
    static final int CONTEXT_SHIFT = 4;
    static final int MAX_CONTEXT = RecordLayout.MAX_TYPE >>> CONTEXT_SHIFT;

    static final int LENGTH = 0;
    static final int OFFER_DATA = 8;
    static final int OFFER_SLOT = 16;
    static final int OFFER_LOCATION = 24;
    static final int OFFER_BYTES = 32;
    static final int GIFT_OFFSET = 8;
    static final int GIFT_IS_HOMECOMING = 16;
    static final int GIFT_BYTES = 24;

    static final int ACCEPT = 1;
    static final int FINISHED = 2;
    static final int WITHDRAWN = 3;
    static final int RETURNED = 4;
    static final int CREDIT = 5;

    /** Even contexts are the user's and odd ones the library's. Each lane has its own credit and its own queue. */
    static final int LANES = 2;

    /** What every message is charged beyond its inline bytes: about what it costs its receiver to queue it. */
    static final int HEADER_CHARGE = 256;

    /** No frame is charged more than this for each byte that it takes in the ring. */
    static final int MAX_CHARGE_PER_BYTE = 5;

    private Frames() {}

    static int laneOf(int context) {
        return context & 1;
    }

    static long chargeFor(Tally inline, long offersAndGifts) {
        return (inline.messages() + offersAndGifts) * HEADER_CHARGE + inline.bytes();
    }

    static long transferWord(int slot, int attempt) {
        return (long) attempt << Integer.SIZE | slot;
    }

    static int attemptOf(long transferWord) {
        return (int) (transferWord >>> Integer.SIZE);
    }

    /** The path of a transfer that was fetched from this location. */
    static DataPath pathOf(long location) {
        if (location == Link.NOWHERE) {
            return DataPath.CHUNKED;
        }
        return location > 0 ? DataPath.CROSS_PROCESS : DataPath.SHARED_HEAP;
    }

    static boolean isSlot(long slot) {
        return slot >= 0 && slot < Link.TRANSFER_SLOTS;
    }
}
