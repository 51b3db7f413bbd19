package io.casement.shm.memory;

import java.io.IOException;
import java.io.UncheckedIOException;

/** Shared memory holds something that no correct peer would have written. */
public final class CorruptFileException extends UncheckedIOException {
    private static final long serialVersionUID = 1;

    public CorruptFileException(Mapping memory, String reason) {
        this(memory.name(), reason);
    }

    public CorruptFileException(String file, String reason) {
        this("Cannot use " + file + ": " + reason);
    }

    private CorruptFileException(String message) {
        super(message, new IOException(message));
    }
}
