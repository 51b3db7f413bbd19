<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.casement</groupId>
    <artifactId>casement-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>casement-fabric</artifactId>
  <description>Links between hosts, over TCP or libfabric, and the protocols of launchers</description>

  <dependencies>
    <dependency>
      <groupId>io.casement</groupId>
      <artifactId>casement-cq</artifactId>
    </dependency>
  </dependencies>
</project>
