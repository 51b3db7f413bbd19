package io.casement;

/**
 * Messages of a topic that a reader will never get. Immutable, and safe for any thread.
 *
 * @param from the first that is missing
 * @param to where reading goes on. It is another publisher's if one restarted meanwhile
 * @param count how many are missing, or {@link #UNKNOWN}
 */
public record Gap(Position from, Position to, long count) {
    /** The count of a gap in a journal that spans a publisher's restart. It may be that none is missing. */
    public static final long UNKNOWN = -1;
}
