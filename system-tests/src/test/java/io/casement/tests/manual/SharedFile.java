package io.casement.tests.manual;

import static io.casement.tests.manual.Spec.number;
import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;

/** A file of a domain, mapped and locked as the manual says, with libc and none of Casement. */
final class SharedFile implements AutoCloseable {
    private static final int O_RDWR_CLOEXEC = 0x80002;
    private static final int F_OFD_GETLK = 36;
    private static final int F_OFD_SETLK = 37;
    private static final short F_WRLCK = 1;
    private static final MethodHandle OPEN =
            libc("open", FunctionDescriptor.of(JAVA_INT, ADDRESS, JAVA_INT), Linker.Option.firstVariadicArg(2));
    private static final MethodHandle FCNTL = libc(
            "fcntl", FunctionDescriptor.of(JAVA_INT, JAVA_INT, JAVA_INT, ADDRESS), Linker.Option.firstVariadicArg(2));
    private static final MethodHandle CLOSE = libc("close", FunctionDescriptor.of(JAVA_INT, JAVA_INT));

    final MemorySegment bytes;
    private final Arena arena = Arena.ofConfined();
    private final int descriptor;

    private SharedFile(Path path) throws IOException {
        try (FileChannel channel = FileChannel.open(path, READ, WRITE)) {
            bytes = channel.map(FileChannel.MapMode.READ_WRITE, 0, channel.size(), arena);
        }
        descriptor = call(OPEN, arena.allocateFrom(path.toString()), O_RDWR_CLOEXEC);
    }

    static SharedFile open(Path path) throws IOException {
        SharedFile file = new SharedFile(path);
        List<String> format = formatOf(path);
        assertThat(Spec.getText(file.bytes, "FileFormat.magic")).isEqualTo(format.get(1));
        assertThat(Spec.get(file.bytes, "FileFormat.VERSION_OFFSET")).isEqualTo(Long.parseLong(format.get(2)));
        return file;
    }

    static SharedFile publish(Path path, long incarnation, long length, Consumer<MemorySegment> fixedFields)
            throws IOException {
        Path draft = path.resolveSibling("%016x-1.draft".formatted(incarnation));
        try (FileChannel channel = FileChannel.open(draft, CREATE_NEW, WRITE)) {
            // All of it is sparse. A test has room for the pages that it touches.
            channel.write(ByteBuffer.allocate(1), length - 1);
        }
        SharedFile file = new SharedFile(draft);
        file.lock(F_OFD_SETLK, 0);
        List<String> format = formatOf(path);
        Spec.putText(file.bytes, "FileFormat.magic", format.get(1));
        Spec.put(file.bytes, "FileFormat.VERSION_OFFSET", Long.parseLong(format.get(2)));
        fixedFields.accept(file.bytes);
        Files.move(draft, path);
        return file;
    }

    /** By anyone else. */
    boolean isHeldBy(long holder) {
        return lock(F_OFD_GETLK, holder) == F_WRLCK;
    }

    @Override
    public void close() {
        if (arena.scope().isAlive()) {
            arena.close();
            call(CLOSE, descriptor);
        }
    }

    private short lock(int command, long holder) {
        MemorySegment flock = arena.allocate(JAVA_LONG, 4);
        flock.set(JAVA_SHORT, 0, F_WRLCK);
        flock.setAtIndex(JAVA_LONG, 1, number("HeldFiles.FIRST_HOLDER_BYTE") + holder);
        flock.setAtIndex(JAVA_LONG, 2, 1);
        call(FCNTL, descriptor, command, flock);
        return flock.get(JAVA_SHORT, 0);
    }

    private static List<String> formatOf(Path path) {
        return Spec.file(path.toString().substring(path.toString().lastIndexOf('.')));
    }

    private static int call(MethodHandle function, Object... arguments) {
        int result;
        try {
            result = (int) function.invokeWithArguments(arguments);
        } catch (Throwable e) {
            throw new IllegalStateException(e);
        }
        assertThat(result).as("the result of a call to libc").isNotNegative();
        return result;
    }

    @SuppressWarnings("restricted")
    private static MethodHandle libc(String name, FunctionDescriptor signature, Linker.Option... options) {
        Linker linker = Linker.nativeLinker();
        return linker.downcallHandle(linker.defaultLookup().findOrThrow(name), signature, options);
    }
}
