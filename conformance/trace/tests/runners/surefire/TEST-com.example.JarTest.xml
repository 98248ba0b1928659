<?xml version="1.0" encoding="UTF-8"?>
<testsuite xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="https://maven.apache.org/surefire/maven-surefire-plugin/xsd/surefire-test-report.xsd" name="com.example.JarTest" time="0.161" tests="6" errors="0" skipped="1" failures="2">
  <properties>
  </properties>
  <testcase name="stacks{RepetitionInfo}[1]" classname="com.example.JarTest" time="0"/>
  <testcase name="stacks{RepetitionInfo}[2]" classname="com.example.JarTest" time="0.01">
    <failure message="expected: &lt;1&gt; but was: &lt;2&gt;" type="org.opentest4j.AssertionFailedError"><![CDATA[org.opentest4j.AssertionFailedError: expected: <1> but was: <2>
	at com.example.JarTest.stacks(JarTest.java:46)
]]></failure>
  </testcase>
  <testcase name="fits" classname="com.example.JarTest" time="0.021"/>
  <testcase name="seals" classname="com.example.JarTest" time="0.001">
    <failure message="expected: &lt;65&gt; but was: &lt;64&gt;" type="org.opentest4j.AssertionFailedError"><![CDATA[org.opentest4j.AssertionFailedError: expected: <65> but was: <64>
	at com.example.JarTest.seals(JarTest.java:24)
]]></failure>
  </testcase>
  <testcase name="seals" classname="com.example.JarTest$Label" time="0.007"/>
  <testcase name="turns" classname="com.example.JarTest" time="0">
    <skipped message="no thread"/>
  </testcase>
</testsuite>
