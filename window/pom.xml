<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.casement</groupId>
    <artifactId>casement-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>casement-window</artifactId>
  <description>One-sided operations and locks</description>

  <properties>
    <api.absent>false</api.absent>
    <api.package>io.casement.window</api.package>
    <api.folder>io/casement/window</api.folder>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.casement</groupId>
      <artifactId>casement-cq</artifactId>
    </dependency>
  </dependencies>
</project>
