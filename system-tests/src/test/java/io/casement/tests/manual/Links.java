package io.casement.tests.manual;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Follows the relative links of Markdown and HTML pages. It uses only the JDK, so that {@code .ci/try-install} can run
 * it from its source on the unpacked archive.
 */
final class Links {
    /** A block of code. Its groups are the language and the code. */
    static final Pattern FENCED = Pattern.compile("^ *```(\\w*)\n(.*?)^ *```$", Pattern.DOTALL | Pattern.MULTILINE);

    private static final Pattern IN_MARKDOWN = Pattern.compile("]\\((?!\\w+:)([^)\\s]+)");
    private static final Pattern IN_HTML = Pattern.compile("(?:src|href)=\"(?!\\w+:)([^\"#?]+)");
    private static final Pattern HEADING = Pattern.compile("^#+ (.*)", Pattern.MULTILINE);

    private Links() {}

    /** Prints how many pages a folder has, or else their broken links. */
    static void main(String[] arguments) throws IOException {
        try (Stream<Path> files = Files.walk(Path.of(arguments[0]))) {
            List<Path> pages = files.filter(file -> file.toString().matches(".*\\.(md|html)"))
                    .toList();
            List<String> broken = brokenIn(pages);
            System.out.println(broken.isEmpty() ? pages.size() + " pages have no broken link" : broken);
        }
    }

    /** A link to a Markdown page must also lead to a heading, if it names one. */
    static List<String> brokenIn(List<Path> pages) throws IOException {
        List<String> broken = new ArrayList<>();
        for (Path page : pages) {
            for (String link : find(page.toString().endsWith(".md") ? IN_MARKDOWN : IN_HTML, page)) {
                String[] parts = link.split("#", -1);
                Path target = parts[0].isEmpty() ? page : page.resolveSibling(parts[0]);
                if (!Files.exists(target)
                        || (parts.length > 1 && !anchorsOf(target).contains(parts[1]))) {
                    broken.add(page + ": " + link);
                }
            }
        }
        return broken;
    }

    /** As GitHub makes them from the headings. */
    private static List<String> anchorsOf(Path page) throws IOException {
        List<String> anchors = new ArrayList<>();
        for (String heading : find(HEADING, page)) {
            String plain =
                    heading.toLowerCase(Locale.ROOT).replaceAll("[^\\w -]", "").replace(' ', '-');
            String anchor = plain;
            for (int repeat = 1; anchors.contains(anchor); repeat++) {
                anchor = plain + "-" + repeat;
            }
            anchors.add(anchor);
        }
        return anchors;
    }

    private static List<String> find(Pattern pattern, Path page) throws IOException {
        return pattern.matcher(FENCED.matcher(Files.readString(page)).replaceAll(""))
                .results()
                .map(match -> match.group(1))
                .toList();
    }
}
