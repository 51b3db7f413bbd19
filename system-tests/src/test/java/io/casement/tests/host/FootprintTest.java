package io.casement.tests.host;

import static io.casement.tests.support.Payloads.assertPattern;
import static io.casement.tests.support.Payloads.buffer;
import static io.casement.tests.support.Payloads.pattern;
import static org.assertj.core.api.Assertions.assertThat;

import io.casement.Settings;
import io.casement.tests.support.Child;
import io.casement.tests.support.OneHost;
import io.casement.tests.support.Privileges;
import io.casement.tests.support.Ranks;
import java.io.File;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class FootprintTest extends OneHost {
    /** Failure case F2. */
    @Test
    void fourPeersWorkInDockersDefaultAndTakeWhatTheDocsSay() throws Exception {
        Child holder = box.run(Privileges.withTmpfs(box.root(), "size=64m"), List.of(Child.QUICK_START), () -> {
            Child.pauseAt("mounted");
            File folder = Settings.defaults().directory().toFile();
            Child.pauseAt("used " + (folder.getTotalSpace() - folder.getUsableSpace()) / 1024);
        });
        holder.expect("mounted");
        List<String> inside = List.of(
                "nsenter",
                "--target",
                String.valueOf(holder.handle().pid()),
                "--user",
                "--preserve-credentials",
                "--mount",
                "--wd=" + Path.of("").toAbsolutePath());
        List<Child> ranks = Ranks.start(box, inside, 4, group -> {
            MemorySegment all = buffer(4 << 20);
            group.allGather(pattern(group.rank(), 1 << 20), all);
            assertPattern(all.asSlice(3 << 20), 3, 1 << 20);
            Child.pauseAt("gathered");
        });
        for (Child rank : ranks) {
            rank.expect("gathered");
        }
        holder.proceed();

        // Four endpoints, six links between them, and one from each to itself.
        assertThat(holder.expect("used")).isEqualTo("used " + (4 * 12 + 6 * 660 + 4 * 332));
        for (Child rank : ranks) {
            rank.proceed();
        }
        Ranks.awaitSuccess(ranks);
    }
}
