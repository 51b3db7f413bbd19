import org.jspecify.annotations.NullMarked;

/** Windows: memory that other processes read and write directly. The API is the package {@code io.casement.window}. */
@NullMarked
module io.casement.window {
    requires transitive io.casement;
    requires io.casement.shm;
    requires static org.jspecify;

    exports io.casement.window;
}
