package io.casement;

/** Something that had to be waited for, such as a peer or a window, did not come in time. */
public final class WaitTimeoutException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** For the library, and for tests of code that catches it. */
    public WaitTimeoutException(String message) {
        super(message);
    }
}
