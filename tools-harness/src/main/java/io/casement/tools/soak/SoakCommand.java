package io.casement.tools.soak;

import io.casement.Settings;
import io.casement.shm.domain.Domain;
import io.casement.shm.os.Diagnostics;
import io.casement.tools.ChildProcesses;
import io.casement.tools.Converters;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.logging.Logger;
import org.agrona.IoUtil;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Sets up a soak run, reports its outcome and removes its files. */
@Command(
        name = "soak",
        description =
                "Kills, stops and restarts processes at work, and checks that nothing is lost, torn, stuck or leaked.",
        footer = "The exit status is 1 if it finds a fault. The seed fixes every choice, but not the timing.")
public final class SoakCommand implements Callable<Integer> {
    /** This reference stops the logger from being garbage collected, which would reset its level. */
    private static final Logger LOG = Logger.getLogger(Diagnostics.LOGGER_NAME);

    @Option(names = "--kills", paramLabel = "N", description = "At least this many. By default 100, in about a minute.")
    private int kills = 100;

    @Option(names = "--processes", paramLabel = "N", description = "How many work at once: 2 to 8. By default 4.")
    private int workers = 4;

    @Option(names = "--seed", paramLabel = "N", description = "By default a new one.")
    private long seed = new SplittableRandom().nextLong(1_000_000_000);

    @Option(
            names = "--patience",
            paramLabel = "TIME",
            converter = Converters.Period.class,
            description = "How long anything may stand still before that is a hang. By default 20s.")
    private Duration patience = Duration.ofSeconds(20);

    @Option(
            names = "--member",
            paramLabel = "PROGRAM",
            hidden = true,
            description = "Also run and kill this member in another language, such as c/target/bin/soak_member.")
    private String member = "";

    @Option(
            names = "--plant",
            paramLabel = "FAULT",
            hidden = true,
            description = "Make a mistake on purpose, to see it caught: one of ${COMPLETION-CANDIDATES}.")
    private Fault.@Nullable Kind plant;

    @Override
    public Integer call() throws IOException {
        if (workers < 2
                || workers > SoakConfig.MAX_WORKERS
                || kills < 0
                || patience.toSeconds() < 1
                || patience.toDays() > 0) {
            throw new IllegalArgumentException("--processes must be from 2 to " + SoakConfig.MAX_WORKERS
                    + ", --kills 0 or more, and --patience from 1s to a day");
        }
        LOG.setLevel(java.util.logging.Level.OFF);
        Settings settings = Settings.defaults();
        Domain domain = new Domain(settings.directory(), "soak-" + UUID.randomUUID(), settings.groupAccess());
        Path folder = Files.createTempDirectory("casement-soak-");
        Runtime.getRuntime().addShutdownHook(new Thread(() -> IoUtil.delete(folder.toFile(), true)));
        Path stateFile = Files.createFile(folder.resolve("state"));
        SoakConfig config =
                new SoakConfig(domain.name(), stateFile.toString(), seed, workers, patience.toNanos(), plant, member);
        RunState state = new RunState(stateFile);
        System.out.println("Seed " + seed + ", with " + workers + " processes");
        try (ChildProcesses children = new ChildProcesses(domain.name())) {
            Supervisor supervisor = new Supervisor(
                    config,
                    state,
                    new WorkerProcesses(config, state, children, folder),
                    new MemberProcess(config, children, folder),
                    domain);
            Fault found = null;
            try {
                supervisor.run(kills);
            } catch (Fault fault) {
                found = fault;
            }
            supervisor.summary().lines().forEach(System.out::println);
            if (!children.isClosed()) {
                System.out.println(found == null ? "No fault found" : "Found " + found.getMessage());
            }
            return found == null ? 0 : 1;
        }
    }
}
