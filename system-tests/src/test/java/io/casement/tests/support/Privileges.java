package io.casement.tests.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Tests that need a namespace or another user skip where they cannot have one, except in CI. */
public final class Privileges {
    private Privileges() {}

    /** A wrapper that runs a command with a private tmpfs, mounted with these options, on a folder. */
    public static List<String> withTmpfs(Path folder, String options) throws IOException, InterruptedException {
        List<String> wrapper = List.of(
                "unshare",
                "--map-root-user",
                "--mount",
                "sh",
                "-c",
                "mount -t tmpfs -o \"$1\" tmpfs \"$2\" && shift 2 && exec \"$@\"",
                "sh",
                options,
                folder.toString());
        require(wrapper);
        return wrapper;
    }

    /** A wrapper under which the modes of files bind a command, even if it is root's. */
    public static List<String> withoutCapabilities() throws IOException, InterruptedException {
        List<String> wrapper = List.of("unshare", "--user");
        require(wrapper);
        return wrapper;
    }

    /** A wrapper that runs a command as process 1 of a pid namespace. */
    public static List<String> inPidNamespace() throws IOException, InterruptedException {
        List<String> wrapper = List.of("unshare", "--pid", "--fork", "--kill-child", "--mount-proc");
        require(wrapper);
        return wrapper;
    }

    /** A wrapper that runs a command where loopback is the only network. */
    public static List<String> withOwnNetwork() throws IOException, InterruptedException {
        List<String> wrapper =
                List.of("unshare", "--map-root-user", "--net", "sh", "-c", "ip link set lo up && exec \"$@\"", "sh");
        require(wrapper);
        return wrapper;
    }

    public static void require(List<String> wrapper) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(wrapper);
        command.add("true");
        Process trial = new ProcessBuilder(command).redirectErrorStream(true).start();
        String complaint = new String(trial.getInputStream().readAllBytes(), UTF_8);
        Installed.require(trial.waitFor() == 0, "a privilege: " + complaint);
    }
}
