package io.casement.engine;

import static java.util.Objects.requireNonNull;

import io.casement.Envelope;
import io.casement.Group;
import io.casement.MessageTooLongException;
import io.casement.Peer;
import io.casement.shm.memory.MappedBuffer;
import org.jspecify.annotations.Nullable;

/** The fields of an envelope, which every view of a message shares. */
public abstract sealed class Description implements Envelope
        permits Operation, Arrival, PolledMessage, ReservedMessage {
    @Nullable
    Route route;

    long tag;
    long length;
    long data;
    boolean hasData;

    Description() {}

    @Override
    public final Peer source() {
        if (route == null) {
            throw new IllegalStateException("This request ended with no one peer concerned");
        }
        return route;
    }

    @Override
    public final int rank() {
        return route == null ? Group.NO_RANK : route.rank;
    }

    @Override
    public final long tag() {
        return tag;
    }

    @Override
    public final long length() {
        return length;
    }

    @Override
    public final long data() {
        return data;
    }

    @Override
    public String toString() {
        return length + " bytes with tag " + tag + (route == null ? "" : " from " + route.name());
    }

    final Route route() {
        return requireNonNull(route);
    }

    @SuppressWarnings("ReferenceEquality")
    final void describe(@Nullable Route peer, long messageTag, long messageLength) {
        if (route != peer) {
            route = peer;
        }
        tag = messageTag;
        length = messageLength;
        data = 0;
        hasData = false;
    }

    final void describe(Description other) {
        describe(other.route, other.tag, other.length);
        data = other.data;
        hasData = other.hasData;
    }

    final void setData(long word) {
        data = word;
        hasData = true;
    }

    /** Takes the immediate data off the end of an inline message, and gives the length that is left. */
    final int takeData(MappedBuffer payload) {
        length -= Long.BYTES;
        setData(payload.getLong((int) length));
        payload.resize((int) length);
        return (int) length;
    }

    /** The error for this message and too little room, which {@code remedy} follows. */
    final MessageTooLongException tooLong(String room, String remedy) {
        return new MessageTooLongException(route(), tag, length, "The message of " + this + " " + room + ". " + remedy);
    }
}
