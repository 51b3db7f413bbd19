package io.casement.inline;

/** Running totals of messages and their bytes. One thread adds, and another may read values that are a little old. */
public final class Tally {
    private long messages;
    private long bytes;

    public void add(int length) {
        messages++;
        bytes += length;
    }

    public long messages() {
        return messages;
    }

    public long bytes() {
        return bytes;
    }
}
