<?xml version="1.0" encoding="UTF-8"?>
<testsuite xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="https://maven.apache.org/surefire/maven-surefire-plugin/xsd/surefire-test-report.xsd" name="com.example.UrnTest" time="0.421" tests="1" errors="0" skipped="0" failures="1">
  <properties>
  </properties>
  <testcase name="fits" classname="com.example.UrnTest" time="0.327">
    <failure message="expected: &lt;64&gt; but was: &lt;0&gt;" type="org.opentest4j.AssertionFailedError"><![CDATA[org.opentest4j.AssertionFailedError: expected: <64> but was: <0>
	at com.example.UrnTest.fits(UrnTest.java:10)
]]></failure>
  </testcase>
</testsuite>
