package io.casement.bench.compare;

/** The most that one contender's time may be over another's. */
record Target(double near, double far) {
    static final Target NONE = of(Double.POSITIVE_INFINITY);

    static Target of(double ratio) {
        return new Target(ratio, ratio);
    }

    /** As far as the two decimals that are shown can tell. */
    boolean isMetBy(double ratio, Level level) {
        return ratio < (level == Level.FAR ? far : near) + 0.005;
    }

    @Override
    public String toString() {
        return near == far ? String.valueOf(near) : near + " near, " + far + " far";
    }
}
