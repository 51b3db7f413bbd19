package io.casement.tools;

import io.casement.tools.bench.BenchCommand;
import io.casement.tools.info.InfoCommand;
import io.casement.tools.run.RunCommand;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** The entry point, which only chooses a subcommand. */
@Command(
        name = "casement",
        description = "Tagged messages and shared windows between Java processes.",
        mixinStandardHelpOptions = true,
        scope = CommandLine.ScopeType.INHERIT,
        versionProvider = Casement.Version.class,
        subcommands = {BenchCommand.class, RunCommand.class, InfoCommand.class, ClasspathCommand.class, JdkCommand.class
        })
public final class Casement {
    private Casement() {}

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new Casement())
                .setExpandAtFiles(false)
                .setStopAtPositional(true)
                .setExecutionExceptionHandler((exception, command, _) -> {
                    command.getErr().println("casement: " + exception.getMessage());
                    return 1;
                })
                .execute(arguments));
    }

    static final class Version implements CommandLine.IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {"casement " + Casement.class.getPackage().getImplementationVersion()};
        }
    }
}
