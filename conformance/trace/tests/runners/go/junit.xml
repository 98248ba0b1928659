<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="10" failures="6" errors="0" time="17.845753">
	<testsuite tests="9" failures="5" time="0.052000" name="example.com/jar" timestamp="2027-01-01T09:15:55Z">
		<properties>
			<property name="go.version" value="go1.26.3 linux/amd64"></property>
		</properties>
		<testcase classname="example.com/jar" name="TestSeals" time="0.000000">
			<failure message="Failed" type="">=== RUN   TestSeals&#xA;    jar_test.go:17: it leaks&#xA;--- FAIL: TestSeals (0.00s)&#xA;</failure>
		</testcase>
		<testcase classname="example.com/jar" name="TestLabel/it_peels" time="0.000000">
			<failure message="Failed" type="">=== RUN   TestLabel/it_peels&#xA;--- FAIL: TestLabel/it_peels (0.00s)&#xA;</failure>
		</testcase>
		<testcase classname="example.com/jar" name="TestLabel" time="0.000000">
			<failure message="Failed" type="">=== RUN   TestLabel&#xA;--- FAIL: TestLabel (0.00s)&#xA;</failure>
		</testcase>
		<testcase classname="example.com/jar" name="TestStacks/large" time="0.000000">
			<failure message="Failed" type="">=== RUN   TestStacks/large&#xA;--- FAIL: TestStacks/large (0.00s)&#xA;</failure>
		</testcase>
		<testcase classname="example.com/jar" name="TestStacks" time="0.000000">
			<failure message="Failed" type="">=== RUN   TestStacks&#xA;--- FAIL: TestStacks (0.00s)&#xA;</failure>
		</testcase>
		<testcase classname="example.com/jar" name="TestTurns" time="0.000000">
			<skipped message="=== RUN   TestTurns&#xA;    jar_test.go:22: no thread&#xA;--- SKIP: TestTurns (0.00s)&#xA;"></skipped>
		</testcase>
		<testcase classname="example.com/jar" name="TestFits" time="0.000000"></testcase>
		<testcase classname="example.com/jar" name="TestLabel/it_sticks" time="0.000000"></testcase>
		<testcase classname="example.com/jar" name="TestStacks/small" time="0.000000"></testcase>
	</testsuite>
	<testsuite tests="1" failures="1" time="0.035000" name="example.com/jar/urn" timestamp="2027-01-01T09:15:55Z">
		<properties>
			<property name="go.version" value="go1.26.3 linux/amd64"></property>
		</properties>
		<testcase classname="example.com/jar/urn" name="TestFits" time="0.000000">
			<failure message="Failed" type="">=== RUN   TestFits&#xA;--- FAIL: TestFits (0.00s)&#xA;</failure>
		</testcase>
	</testsuite>
</testsuites>