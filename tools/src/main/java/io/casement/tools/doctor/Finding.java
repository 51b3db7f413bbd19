package io.casement.tools.doctor;

/** What one check found. {@code remedy} is empty if all is well. */
public record Finding(Grade grade, String subject, String observed, String remedy) {
    public enum Grade {
        OK,
        /** Casement works, and could be faster. */
        TIP,
        /** It works for now, and may not go on doing so. */
        WARN,
        /** It does not work. */
        FAIL
    }

    static Finding ok(String subject, String observed) {
        return new Finding(Grade.OK, subject, observed, "");
    }
}
