package io.casement;

/** What carries links between hosts. Both ends of a link must use the same. */
public enum Fabric {
    /** Plain sockets, with nothing to install. */
    TCP,
    /** libfabric 1.17 or later, which is loaded only if this is chosen. */
    OFI
}
