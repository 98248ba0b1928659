<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="jest tests" tests="6" failures="2" errors="0" time="4.888">
  <testsuite name="undefined" errors="0" failures="2" skipped="1" timestamp="2027-01-01T09:16:29" time="3.407" tests="6">
    <testcase classname=" fits" name=" fits" time="0.003">
    </testcase>
    <testcase classname=" seals" name=" seals" time="0.002">
      <failure>Error: expect(received).toBe(expected) // Object.is equality

Expected: 65
Received: 64
    at Object.toBe (jar.test.js:11:17)
</failure>
    </testcase>
    <testcase classname=" turns" name=" turns" time="0">
      <skipped/>
    </testcase>
    <testcase classname="a label seals" name="a label seals" time="0.025">
    </testcase>
    <testcase classname=" stacks 1 high" name=" stacks 1 high" time="0.004">
    </testcase>
    <testcase classname=" stacks 2 high" name=" stacks 2 high" time="0.001">
      <failure>Error: expect(received).toBe(expected) // Object.is equality

Expected: 1
Received: 2
    at toBe (jar.test.js:28:16)
</failure>
    </testcase>
  </testsuite>
</testsuites>