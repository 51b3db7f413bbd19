<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.casement</groupId>
    <artifactId>casement-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>casement-system-tests</artifactId>
  <description>Tests of the whole product, through its public API and with real processes</description>

  <dependencies>
    <dependency>
      <groupId>io.casement</groupId>
      <artifactId>casement-tools</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.casement</groupId>
      <artifactId>casement-trading-example</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit-junit5</artifactId>
      <version>1.5.0</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.code-intelligence</groupId>
      <artifactId>jazzer-junit</artifactId>
      <version>0.30.0</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <skipIfEmpty>true</skipIfEmpty>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <argLine>"@${maven.multiModuleProjectDirectory}/config/journal.flags"</argLine>
        </configuration>
        <executions>
          <!-- In a JVM of its own, since the fuzzer instruments every class. -->
          <execution>
            <id>fuzz</id>
            <goals>
              <goal>test</goal>
            </goals>
            <configuration>
              <test>FrameFuzz</test>
              <argLine>--enable-native-access=ALL-UNNAMED -XX:+EnableDynamicAgentLoading --sun-misc-unsafe-memory-access=allow</argLine>
              <environmentVariables>
                <JAZZER_FUZZ>1</JAZZER_FUZZ>
              </environmentVariables>
              <systemPropertyVariables>
                <jazzer.instrument>io.casement.fabric.**,io.casement.window.**</jazzer.instrument>
                <jazzer.internal.basedir>${project.build.directory}</jazzer.internal.basedir>
                <jazzer.internal.arg.0>fuzzer</jazzer.internal.arg.0>
                <jazzer.internal.arg.1>-seed=5</jazzer.internal.arg.1>
              </systemPropertyVariables>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
