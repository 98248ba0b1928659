<?xml version="1.0" encoding="UTF-8" ?>
<testsuites name="vitest tests" tests="7" failures="3" errors="0" time="0.158062108">
    <testsuite name="jar.test.ts" timestamp="2027-01-01T09:16:23.661Z" tests="6" failures="2" errors="0" skipped="1" time="0.097699448">
        <testcase classname="jar.test.ts" name="fits" time="0.001679024">
        </testcase>
        <testcase classname="jar.test.ts" name="seals" time="0.087888635">
            <failure message="expected 64 to be 65 // Object.is equality" type="AssertionError">
AssertionError: expected 64 to be 65 // Object.is equality

- Expected
+ Received

- 65
+ 64

 ❯ jar.test.ts:13:17
            </failure>
        </testcase>
        <testcase classname="jar.test.ts" name="turns" time="0">
            <skipped/>
        </testcase>
        <testcase classname="jar.test.ts" name="a label &gt; seals" time="0.005079165">
        </testcase>
        <testcase classname="jar.test.ts" name="stacks 1 high" time="0.000182713">
        </testcase>
        <testcase classname="jar.test.ts" name="stacks 2 high" time="0.00120662">
            <failure message="expected 2 to be 1 // Object.is equality" type="AssertionError">
AssertionError: expected 2 to be 1 // Object.is equality

- Expected
+ Received

- 1
+ 2

 ❯ jar.test.ts:30:16
            </failure>
        </testcase>
    </testsuite>
    <testsuite name="urn.test.ts" timestamp="2027-01-01T09:16:23.775Z" tests="1" failures="1" errors="0" skipped="0" time="0.06036266">
        <testcase classname="urn.test.ts" name="fits" time="0.044327003">
            <failure message="expected +0 to be 64 // Object.is equality" type="AssertionError">
AssertionError: expected +0 to be 64 // Object.is equality

- Expected
+ Received

- 64
+ 0

 ❯ urn.test.ts:4:13
            </failure>
        </testcase>
    </testsuite>
</testsuites>
