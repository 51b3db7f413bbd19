package io.casement.tests.manual;

import static io.casement.tests.manual.Links.FENCED;

import io.casement.tests.support.Project;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** One Markdown file. */
record Page(Path path, String text) {
    private static final Pattern TABLE = Pattern.compile("(^\\|.*\n)+", Pattern.MULTILINE);

    /** {@code line} is that of the opening fence. */
    record Block(Page page, int line, String code) {}

    record Table(List<String> headings, List<List<String>> rows) {}

    static Page read(String name) {
        Path path = Project.ROOT.resolve(name).normalize();
        try {
            return new Page(path, Files.readString(path));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static List<Page> all() throws IOException {
        try (Stream<Path> docs = Files.list(Project.ROOT.resolve("docs"))) {
            return Stream.concat(Stream.of("README.md", "CONTRIBUTING.md"), docs.map(Path::toString))
                    .filter(name -> name.endsWith(".md"))
                    .sorted()
                    .map(Page::read)
                    .toList();
        }
    }

    List<Block> blocks(String language) {
        return FENCED.matcher(text)
                .results()
                .filter(block -> block.group(1).equals(language))
                .map(block -> new Block(
                        this, (int) text.substring(0, block.start(2)).lines().count(), block.group(2)))
                .toList();
    }

    /** The first group of each match outside the blocks of code. */
    List<String> find(String regex) {
        return Pattern.compile(regex, Pattern.MULTILINE)
                .matcher(FENCED.matcher(text).replaceAll(""))
                .results()
                .map(match -> match.group(1))
                .toList();
    }

    List<Table> tables() {
        return TABLE.matcher(text)
                .results()
                .map(table -> table.group().lines().map(Page::cells).toList())
                .map(lines -> new Table(lines.getFirst(), lines.subList(2, lines.size())))
                .toList();
    }

    @Override
    public String toString() {
        return Project.ROOT.relativize(path).toString();
    }

    private static List<String> cells(String line) {
        return Stream.of(line.substring(1, line.lastIndexOf('|')).split("\\|", -1))
                .map(String::strip)
                .toList();
    }
}
