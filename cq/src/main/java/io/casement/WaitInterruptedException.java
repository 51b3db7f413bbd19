package io.casement;

/** The thread was interrupted while it waited. Its interrupt flag is still set, and the endpoint is still usable. */
public final class WaitInterruptedException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** For the library, and for tests of code that catches it. */
    public WaitInterruptedException(String message) {
        super(message);
    }
}
