package io.casement.engine;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import io.casement.Envelope;
import io.casement.WaitTimeoutException;
import io.casement.shm.domain.Names;
import io.casement.shm.wait.Deadline;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** An endpoint's groups: their context ids, and their forming. */
final class Groups {
    /** The library's context that every endpoint has, in which groups are formed. */
    final Context introductions = new Context(1, null);

    private final Engine engine;
    private final Set<Integer> idsInUse = new HashSet<>();
    private final Map<List<String>, Forming> forming = new HashMap<>();

    private int lastId;

    /** Outlasts a call that times out, because the members that were told an id will go on to use it. */
    private record Forming(Membership group, Set<Connection> told, Map<Connection, Integer> heard) {}

    Groups(Engine engine) {
        this.engine = engine;
    }

    /** A group with no members yet. Ids are reused as late as possible, since old frames may still name them. */
    Membership newGroup() {
        if (idsInUse.size() >= Frames.MAX_CONTEXT / 2) {
            throw new IllegalStateException(idsInUse.size() + " groups are open, which is the limit. Close some");
        }
        do {
            lastId = lastId + 3 > Frames.MAX_CONTEXT ? 2 : lastId + 2;
        } while (!idsInUse.add(lastId));
        return new Membership(engine, lastId);
    }

    void forget(Membership group) {
        idsInUse.remove(group.messages.id);
    }

    /** Connects to every member, and swaps context ids with each under a tag that the names give. */
    Membership form(List<String> names, Duration timeout) {
        engine.requireOutsideHandler();
        names.forEach(name -> Names.requireValid("member", name));
        if (Set.copyOf(names).size() < names.size() || !names.contains(engine.name())) {
            throw new IllegalArgumentException(
                    "A group's names must differ and include this endpoint's, " + engine.name() + ", but are " + names);
        }
        long deadline = Deadline.after(timeout);
        List<Connection> members = new ArrayList<>();
        for (String name : names) {
            members.add(requireInTime(engine.roster.connect(name, deadline), name, timeout));
        }
        Forming state = forming.computeIfAbsent(names, _ -> new Forming(newGroup(), new HashSet<>(), new HashMap<>()));
        long tag = UUID.nameUUIDFromBytes(String.join("/", names).getBytes(US_ASCII))
                        .getLeastSignificantBits()
                >>> 1;
        for (Connection member : members) {
            if (state.group.expect(member)) {
                state.told.remove(member);
                state.heard.remove(member);
            }
        }
        int[] id = {state.group.messages.id};
        for (Connection member : members) {
            if (!state.told.contains(member)) {
                boolean sent = introductionTo(member).send(tag, MemorySegment.ofArray(id), Deadline.left(deadline));
                state.told.add(requireInTime(sent ? member : null, member.link.peerName(), timeout));
            }
        }
        for (Connection member : members) {
            if (!state.heard.containsKey(member)) {
                Envelope answer =
                        introductionTo(member).receive(tag, MemorySegment.ofArray(id), Deadline.left(deadline));
                requireInTime(answer, member.link.peerName(), timeout);
                state.heard.put(member, id[0]);
            }
        }
        forming.remove(names);
        state.group.settle(
                members,
                members.stream()
                        .mapToInt(each -> requireNonNull(state.heard.get(each)))
                        .toArray());
        return state.group;
    }

    /** Forms a group that is the first of every member, so that its id is the same for all and nothing is sent. */
    Membership formFirst(List<String> names, Duration timeout) {
        long deadline = Deadline.after(timeout);
        Membership group = newGroup();
        List<Connection> members = new ArrayList<>();
        for (String name : names) {
            members.add(requireInTime(engine.roster.connect(name, deadline), name, timeout));
        }
        members.forEach(group::expect);
        group.settle(members, members.stream().mapToInt(_ -> group.messages.id).toArray());
        return group;
    }

    private Route introductionTo(Connection member) {
        return requireNonNull(member.routeFor(introductions.id));
    }

    private static <T> T requireInTime(@Nullable T result, String member, Duration timeout) {
        if (result == null) {
            throw new WaitTimeoutException(member + " did not join the group within " + timeout.toMillis()
                    + " ms. Check that it is running, and gives the same names in the same order");
        }
        return result;
    }
}
