package io.casement.tests.support;

import io.casement.tools.Casement;
import io.casement.tools.Jvm;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The checkout under test. */
public final class Project {
    public static final Path ROOT = Path.of("").toAbsolutePath().getParent();

    public static final String JOURNAL_FLAGS = "@" + ROOT.resolve("config/journal.flags");

    private Project() {}

    public static String example(String name) {
        return ROOT.resolve("examples").resolve(name + ".java").toString();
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
