package io.casement.tools.doctor;

import io.casement.Settings;
import io.casement.shm.os.Cpus;
import io.casement.shm.os.Diagnostics;
import io.casement.shm.os.Platform;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;

/** Prints each finding, and exits with 1 if Casement cannot work here. */
@Command(
        name = "doctor",
        description = "Checks this host for what would stop or slow Casement, and gives the remedies.")
public final class DoctorCommand implements Callable<Integer> {
    @Override
    public Integer call() {
        Settings settings = Settings.defaults();
        Path folder = settings.directory().toAbsolutePath();
        HostChecks host = new HostChecks(Path.of("/"), Platform.userId(), System.getProperty("user.name"));
        List<Finding> findings = new ArrayList<>(FolderChecks.run(settings, host));
        findings.addAll(List.of(
                host.removeIpc(folder), host.hugePages(folder), host.cpuCount(Cpus.allowed()), host.cpuIsolation()));
        for (Finding finding : findings) {
            System.out.printf(
                    "%-4s  %-18s  %s%n",
                    finding.grade().name().toLowerCase(Locale.ROOT),
                    finding.subject(),
                    Diagnostics.printable(finding.observed()));
            if (!finding.remedy().isEmpty()) {
                System.out.printf("%24s  %s%n", "", finding.remedy());
            }
        }
        return findings.stream().anyMatch(finding -> finding.grade() == Finding.Grade.FAIL) ? 1 : 0;
    }
}
