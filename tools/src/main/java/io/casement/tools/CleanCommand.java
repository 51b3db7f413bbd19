package io.casement.tools;

import io.casement.Settings;
import io.casement.shm.domain.Domain;
import io.casement.shm.domain.FileFormat;
import io.casement.shm.domain.Names;
import io.casement.shm.domain.Sweeper;
import io.casement.shm.os.OpenFile;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Does for every domain what opening an endpoint does for its own. */
@Command(name = "clean", description = "Removes the shared files that no live process uses. Safe at any time.")
final class CleanCommand implements Runnable {
    @Option(names = "--dry-run", description = "Only list them.")
    private boolean dryRun;

    @Parameters(paramLabel = "DOMAIN", description = "By default, all of those in CASEMENT_DIR.")
    private List<String> names = new ArrayList<>();

    private int files;
    private long bytes;

    @Override
    public void run() {
        Settings settings = Settings.defaults();
        List<Domain> all = Domain.under(settings.directory(), settings.groupAccess());
        for (String name : names) {
            if (all.stream().noneMatch(domain -> domain.name().equals(name))) {
                System.err.println(
                        "There is no domain " + Names.requireValid("domain", name) + " in " + settings.directory());
            }
        }
        all.stream()
                .filter(domain -> names.isEmpty() || names.contains(domain.name()))
                .forEach(this::clean);
        System.out.println((dryRun ? "Would remove " : "Removed ") + files + (files == 1 ? " file, " : " files, ")
                + Math.ceilDiv(bytes, 1024) + " KiB");
    }

    private void clean(Domain domain) {
        Map<Path, Long> unused = new TreeMap<>();
        for (Path file : Sweeper.findUnused(domain)) {
            try (OpenFile opened = OpenFile.openToRead(file)) {
                // CASEMENT_DIR may have been pointed at anything, so a name alone condemns no file here.
                if (opened != null && !FileFormat.isCasements(opened)) {
                    System.err.println("Left the folder " + domain.name() + " alone: " + Terminal.printable(file)
                            + " is not a file of Casement's");
                    return;
                }
                unused.put(file, opened == null ? 0 : opened.diskBytes());
            }
        }
        if (!dryRun && !unused.isEmpty()) {
            Sweeper.sweep(domain);
            domain.removeIfEmpty();
        }
        unused.forEach((file, size) -> System.out.println(Terminal.printable(file)));
        files += unused.size();
        bytes += unused.values().stream().mapToLong(size -> size).sum();
    }
}
