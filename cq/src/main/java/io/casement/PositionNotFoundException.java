package io.casement;

/** A topic's log or a journal does not have the position that a reader asked to start at. */
public final class PositionNotFoundException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** For the library, and for tests of code that catches it. */
    public PositionNotFoundException(String message) {
        super(message);
    }
}
