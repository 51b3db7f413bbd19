package io.casement.tools;

import picocli.CommandLine.Command;

@Command(name = "classpath", description = "Prints the library's class path.")
final class ClasspathCommand implements Runnable {
    @Override
    public void run() {
        System.out.println(Jvm.libraryClassPath());
    }
}
