import org.jspecify.annotations.NullMarked;

/** Journals of topics, in Chronicle Queue. The API is the package {@code io.casement.journal}. */
@NullMarked
module io.casement.journal {
    requires transitive io.casement;
    requires io.casement.shm;
    requires chronicle.bytes;
    requires chronicle.core;
    requires chronicle.queue;
    requires chronicle.threads;
    requires chronicle.wire;
    // For Chronicle, whose automatic modules cannot say so themselves.
    requires java.se;
    requires jdk.unsupported;
    requires org.slf4j;
    requires static org.jspecify;

    exports io.casement.journal;
}
