package io.casement.bench.compare;

/** Where two CPUs are, as their floor shows: threads of one core, cores that share a cache, or neither. */
enum Level {
    ONE_CORE("one core"),
    NEAR("near"),
    FAR("far");

    final String title;

    Level(String title) {
        this.title = title;
    }

    static Level of(double floorNanos) {
        return floorNanos < 70 ? ONE_CORE : floorNanos < 300 ? NEAR : FAR;
    }
}
