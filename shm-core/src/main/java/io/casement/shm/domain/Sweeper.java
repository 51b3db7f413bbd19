package io.casement.shm.domain;

import io.casement.shm.os.Diagnostics;
import io.casement.shm.os.OpenFile;
import java.io.UncheckedIOException;
import java.lang.System.Logger.Level;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Removes the files of a domain that no live process needs. Safe beside anything else that goes on there. */
public final class Sweeper {
    private final Domain domain;
    private final Set<Long> alive = new HashSet<>();
    private final Set<Long> linked = new HashSet<>();
    /** Null unless this only looks. */
    private final @Nullable List<Path> found;

    private final Consumer<UncheckedIOException> onFailure;
    private boolean knowsEveryone = true;

    private Sweeper(Domain domain, @Nullable List<Path> found, Consumer<UncheckedIOException> onFailure) {
        this.domain = domain;
        this.found = found;
        this.onFailure = onFailure;
    }

    /** Sweeps, and gives a test for the incarnations that were certainly dead. */
    public static Predicate<Long> sweep(Domain domain) {
        return sweep(
                domain, e -> Diagnostics.logger().log(Level.DEBUG, "Left a file of " + domain.name() + " in place", e));
    }

    /** Also tells of each file that stays because it cannot be inspected or removed. */
    public static Predicate<Long> sweep(Domain domain, Consumer<UncheckedIOException> onFailure) {
        Sweeper sweeper = new Sweeper(domain, null, onFailure);
        sweeper.run();
        return sweeper::isDead;
    }

    /** For whoever may be the last to leave a domain: sweeps, and removes the folder if that has emptied it. */
    public static void sweepOnLeaving(Domain domain) {
        sweep(domain);
        domain.removeIfEmpty();
    }

    /** The files that a sweep would remove now. Tells of each that cannot be inspected. */
    public static List<Path> findUnused(Domain domain, Consumer<UncheckedIOException> onFailure) {
        List<Path> found = new ArrayList<>();
        new Sweeper(domain, found, onFailure).run();
        return found;
    }

    private void run() {
        // Listed before the living are counted: a file's maker had published itself before it made the file.
        List<String> candidates = domain.list();
        visit(domain.list(), FileNames.ENDPOINT, this::countOrRemoveEndpoint);
        visit(candidates, FileNames.WINDOW, this::removeIfUnheld);
        visit(candidates, FileNames.TOPIC, this::removeIfUnheld);
        visit(candidates, FileNames.DRAFT, this::removeDraft);
        // Listed again after: by then a dead heap's owner has made every link that it ever will.
        visit(domain.list(), FileNames.LINK, name -> keepOrRemoveLink(name, candidates));
        visit(candidates, FileNames.HEAP, this::removeHeap);
    }

    private boolean isDead(long incarnation) {
        return knowsEveryone && !alive.contains(incarnation);
    }

    private void visit(List<String> fileNames, String suffix, Consumer<String> action) {
        for (String fileName : fileNames) {
            try {
                if (fileName.endsWith(suffix)) {
                    action.accept(fileName);
                }
            } catch (UncheckedIOException e) {
                // An endpoint that cannot be read may be alive and own anything.
                knowsEveryone &= !suffix.equals(FileNames.ENDPOINT);
                onFailure.accept(e);
            }
        }
    }

    private void countOrRemoveEndpoint(String fileName) {
        String name = fileName.substring(0, fileName.length() - FileNames.ENDPOINT.length());
        try (EndpointFile endpoint = EndpointFile.find(domain, name)) {
            if (endpoint != null) {
                alive.add(endpoint.incarnation());
            } else {
                removeIfUnheld(fileName);
            }
        }
    }

    private void removeDraft(String fileName) {
        long owner = FileNames.owner(fileName);
        if (owner != 0 && isDead(owner)) {
            removeIfUnheld(fileName);
        }
    }

    private void keepOrRemoveLink(String fileName, List<String> candidates) {
        LinkName link = LinkName.parse(fileName);
        if (link == null) {
            return;
        }
        if (isAbandoned(link) && candidates.contains(fileName)) {
            remove(fileName);
        } else {
            linked.add(link.low());
            linked.add(link.high());
        }
    }

    private boolean isAbandoned(LinkName link) {
        if (isDead(link.low()) == isDead(link.high())) {
            return isDead(link.low());
        }
        try (LinkFile file = LinkFile.open(domain, link, isDead(link.low()) ? link.high() : link.low())) {
            return file == null || file.isReleasedBy(file.own());
        } catch (UncheckedIOException unreadable) {
            return false;
        }
    }

    private void removeHeap(String fileName) {
        long owner = FileNames.owner(fileName);
        if (owner != 0 && isDead(owner) && !linked.contains(owner)) {
            remove(fileName);
        }
    }

    private void removeIfUnheld(String fileName) {
        Path path = domain.resolve(fileName);
        if (found == null) {
            HeldFiles.removeIfUnheld(path);
        } else if (HeldFiles.isUnheld(path)) {
            found.add(path);
        }
    }

    private void remove(String fileName) {
        if (found == null) {
            OpenFile.remove(domain.resolve(fileName));
        } else {
            found.add(domain.resolve(fileName));
        }
    }
}
