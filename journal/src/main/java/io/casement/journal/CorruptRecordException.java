package io.casement.journal;

/** A record of a journal has failed its checksum. The reader is still usable, and tells of that record as a gap. */
public final class CorruptRecordException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** For the library, and for tests of code that catches it. */
    public CorruptRecordException(String message) {
        super(message);
    }
}
