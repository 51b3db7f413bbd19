package io.casement;

import io.casement.engine.ReservedMessage;
import java.lang.foreign.MemorySegment;
import java.time.Duration;

/**
 * A message that a matched probe has set aside. End it with exactly one of {@link #receive}, {@link #keep} and {@link
 * #discard}; after that the object throws, and is in time reused. For its endpoint's thread.
 *
 * <p>A large message is still with its sender. If that sender is lost, taking it throws {@link PeerLostException}; if
 * it times out or cancels, {@link java.util.concurrent.CancellationException}. Either ends the reservation.
 */
public sealed interface Reservation extends Envelope permits ReservedMessage {
    /**
     * Copies the message to the start of {@code into}.
     *
     * @throws MessageTooLongException if it does not fit. It stays reserved
     */
    void receive(MemorySegment into);

    /** Receives, or gives false and stays reserved if the sender of a large message stalls. */
    boolean receive(MemorySegment into, Duration timeout);

    /**
     * Gives the message as a buffer that the caller must close. A buffer that was handed over is not copied; any other
     * message is copied to this endpoint's shared heap.
     */
    SharedBuffer keep();

    /** Drops the message, of any length, without reading it. Its sender counts it as received. */
    void discard();
}
