package io.casement.transport;

import io.casement.shm.domain.LinkLayout;
import io.casement.shm.memory.MappedBuffer;
import io.casement.shm.memory.Mapping;
import io.casement.shm.memory.Span;
import io.casement.shm.ring.CompletionRing;
import io.casement.shm.ring.Frame;
import org.jspecify.annotations.Nullable;

/**
 * Two ordered pipes to one peer: bounded frames, and control words that never wait behind them. For the endpoint's
 * thread. No call waits, and none throws because of the peer: a link that is found to be corrupt just ends.
 */
public interface Link {
    /** How many transfers may be open each way. */
    int TRANSFER_SLOTS = LinkLayout.TRANSFER_SLOTS;

    /** A location that says only that the bytes must be sent in frames. */
    long NOWHERE = 0;

    String peerName();

    /** Tells this life of the peer from every other. */
    long peerIncarnation();

    /** The longest payload of a frame that this side writes. */
    int maxPayload();

    /** How many bytes the peer will queue for this side. */
    long peerQueueLimit();

    /** Room for the payload of the next frame, or null if there is none now or the link has ended. */
    @Nullable
    MappedBuffer tryClaim(int length);

    void commit(int type, long word, int length);

    void abort();

    /** Bytes committed that the peer has not read. */
    long unreadBytes();

    /** The next frame, which stays until {@link #consume}, or null. */
    @Nullable
    Frame peek();

    /** The one object that {@link #peek} gives for every frame. */
    Frame frame();

    void consume();

    /** Whether {@link #peek} is worth calling. As cheap as a poll can be. */
    boolean hasFrame();

    boolean hasControl();

    default boolean hasInput() {
        return hasFrame() || hasControl();
    }

    /** Sends a control word for which room is always kept: a few for each transfer slot, and for credits. */
    void sendControl(int type, long word);

    /** Sends a control word that can wait, if there is room beyond what is kept. */
    boolean trySendControl(int type, long word);

    int readControl(CompletionRing.Handler handler);

    /** Opens an outbound transfer. One of {@link #withdraw} here and {@link #complete} there will win it. */
    void openTransfer(int slot);

    /** False if the receiver already has the whole of this outbound transfer. */
    boolean withdraw(int slot);

    boolean isWithdrawn(int slot);

    /** False if the sender has withdrawn this inbound transfer, whose bytes then count for nothing. */
    boolean complete(int slot);

    /** A word by which the peer can {@link #fetch} these bytes, or {@link #NOWHERE}. */
    long locate(Span bytes);

    /** Copies part of what the peer located to the same part of {@code into}. False if they must come in frames. */
    boolean fetch(long location, Span into, long from, long length);

    /** The peer's shared heap, mapped until {@link #release}, or null if it cannot be had. */
    @Nullable
    Mapping peerHeap();

    /**
     * The bit of the endpoint's doorbell that is rung for this link: always for a control word or its ending, and for a
     * frame or room if it is quiet. Links may share one.
     */
    long bell();

    /** Asks the peer to ring for whatever it does next, or not to. Only a hint: it may have just missed the change. */
    void setQuiet(boolean quiet);

    /** Whether the peer's endpoint has this link too. */
    boolean isEstablished();

    /** Whether no more frames will be written, by either side. Those already written can still be read. */
    boolean isEnded();

    /** Looks now for a death that the background thread has not noticed yet. May make a system call. */
    void checkPeer();

    /** Whether the link ended by a death or a fault, and not by choice. */
    boolean isBroken();

    /** Why the link ended, to follow the peer's name in a message. */
    String endReason();

    /** Whether the peer has let go of everything that it had from this side. */
    boolean isReleasedByPeer();

    /** Ends the link by choice. */
    void end();

    /** Ends the link because the peer wrote nonsense. Nothing more is read from it. */
    void fail(String reason);

    /** Gives up an ended link and its memory. Only the calls that ask how it ended may follow. */
    void release();
}
