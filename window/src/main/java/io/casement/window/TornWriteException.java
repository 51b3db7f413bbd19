package io.casement.window;

/** The writer of a versioned record died part of the way through. The record can be read again after its next write. */
public final class TornWriteException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** For the library, and for tests of code that catches it. */
    public TornWriteException(String message) {
        super(message);
    }
}
