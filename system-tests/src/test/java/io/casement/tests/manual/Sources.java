package io.casement.tests.manual;

import static org.assertj.core.api.Assertions.assertThat;

import io.casement.tests.support.Project;
import java.io.File;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.agrona.concurrent.ringbuffer.RingBufferDescriptor;

/** The library's source files, through which a class is found by the short name that the manual gives it. */
final class Sources {
    static final List<Path> LIBRARY = under("main", "shm-core", "cq", "window", "fabric", "journal");

    private Sources() {}

    static List<Path> under(String sourceSet, String... modules) {
        return Stream.of(modules)
                .map(module -> Project.ROOT.resolve(module, "src", sourceSet, "java"))
                .flatMap(folder -> filesIn(folder.toFile()))
                .toList();
    }

    /** Takes {@code Class}, {@code package.Class} or {@code Class.Nested}. */
    static Class<?> load(String name) throws ClassNotFoundException {
        if (name.equals(RingBufferDescriptor.class.getSimpleName())) {
            return RingBufferDescriptor.class;
        }
        if (name.matches("[A-Z]\\w*\\.\\w+")) {
            int dot = name.indexOf('.');
            return Class.forName(load(name.substring(0, dot)).getName() + "$" + name.substring(dot + 1));
        }
        List<String> found = LIBRARY.stream()
                .filter(file -> file.endsWith(name.replace('.', '/') + ".java"))
                .map(file -> file.toString().replaceAll(".*/src/main/java/|\\.java$", ""))
                .toList();
        assertThat(found).as("classes named %s", name).hasSize(1);
        return Class.forName(found.getFirst().replace('/', '.'));
    }

    private static Stream<Path> filesIn(File file) {
        return file.isFile()
                ? Stream.of(file.toPath())
                : Stream.of(file.listFiles()).flatMap(Sources::filesIn);
    }
}
