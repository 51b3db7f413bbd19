package io.casement.tests.support;

import static org.assertj.core.api.Assertions.assertThat;

import io.casement.tools.Casement;
import io.casement.tools.Jvm;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.spi.ToolProvider;

/** The checkout under test. */
public final class Project {
    public static final Path ROOT = Path.of("").toAbsolutePath().getParent();

    public static final String JOURNAL_FLAGS = "@" + ROOT.resolve("config/journal.flags");

    private static final Set<String> COMPILED = new HashSet<>();

    private Project() {}

    public static String example(String name) {
        return ROOT.resolve("examples").resolve(name + ".java").toString();
    }

    /** The folder of an example's classes, for jobs of many ranks, each of which would otherwise compile its own. */
    public static synchronized String compiledExample(String name) {
        Path folder = Path.of("target", "examples", name).toAbsolutePath();
        if (COMPILED.add(name)) {
            ToolProvider javac = ToolProvider.findFirst("javac").orElseThrow();
            assertThat(javac.run(
                            System.out,
                            System.err,
                            "-cp",
                            Jvm.libraryClassPath(),
                            "-d",
                            folder.toString(),
                            example(name)))
                    .isZero();
        }
        return folder.toString();
    }

    /** Plain {@code java}, with the library alone on its class path. */
    public static List<String> java(String... arguments) {
        return command(Jvm.libraryClassPath(), List.of(arguments));
    }

    /** The {@code casement} command. */
    public static List<String> casement(String... arguments) {
        List<String> rest = new ArrayList<>(List.of(Child.QUICK_START, JOURNAL_FLAGS, Casement.class.getName()));
        rest.addAll(List.of(arguments));
        return command(System.getProperty("java.class.path"), rest);
    }

    private static List<String> command(String classPath, List<String> arguments) {
        List<String> command = Jvm.command();
        command.addAll(List.of("-cp", classPath));
        command.addAll(arguments);
        return command;
    }
}
