<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="nextest-run" tests="6" skipped="0" failures="3" errors="0" uuid="2dbc19a0-2a7b-4e72-98a0-2a85ae4c1a86" timestamp="2027-01-01T09:16:37.305+00:00" time="0.214">
    <testsuite name="jam-jar" tests="2" skipped="0" errors="0" failures="1">
        <testcase name="fits" classname="jam-jar" timestamp="2027-01-01T09:16:37.308+00:00" time="0.064">
            <failure message="thread &apos;fits&apos; (15308) panicked at src/lib.rs:9:5" type="test failure with exit code 101">thread &apos;fits&apos; (15308) panicked at src/lib.rs:9:5:
assertion `left == right` failed
  left: 64
 right: 0
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace</failure>
            <system-out>
running 1 test
test fits ... FAILED

failures:

failures:
    fits

test result: FAILED. 0 passed; 1 failed; 0 ignored; 0 measured; 1 filtered out; finished in 0.02s

</system-out>
            <system-err>
thread &apos;fits&apos; (15308) panicked at src/lib.rs:9:5:
assertion `left == right` failed
  left: 64
 right: 0
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace
</system-err>
        </testcase>
        <testcase name="label::tests::seals" classname="jam-jar" timestamp="2027-01-01T09:16:37.322+00:00" time="0.081"/>
    </testsuite>
    <testsuite name="jam-jar::jar" tests="4" skipped="0" errors="0" failures="2">
        <testcase name="fits" classname="jam-jar::jar" timestamp="2027-01-01T09:16:37.390+00:00" time="0.028"/>
        <testcase name="stacks::large" classname="jam-jar::jar" timestamp="2027-01-01T09:16:37.419+00:00" time="0.020">
            <failure message="thread &apos;stacks::large&apos; (15317) panicked at tests/jar.rs:32:9" type="test failure with exit code 101">thread &apos;stacks::large&apos; (15317) panicked at tests/jar.rs:32:9:
assertion `left == right` failed
  left: 64
 right: 128
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace</failure>
            <system-out>
running 1 test
test stacks::large ... FAILED

failures:

failures:
    stacks::large

test result: FAILED. 0 passed; 1 failed; 0 ignored; 0 measured; 4 filtered out; finished in 0.00s

</system-out>
            <system-err>
thread &apos;stacks::large&apos; (15317) panicked at tests/jar.rs:32:9:
assertion `left == right` failed
  left: 64
 right: 128
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace
</system-err>
        </testcase>
        <testcase name="stacks::small" classname="jam-jar::jar" timestamp="2027-01-01T09:16:37.442+00:00" time="0.060"/>
        <testcase name="seals" classname="jam-jar::jar" timestamp="2027-01-01T09:16:37.403+00:00" time="0.115">
            <failure message="thread &apos;seals&apos; (15320) panicked at tests/jar.rs:13:5" type="test failure with exit code 101">thread &apos;seals&apos; (15320) panicked at tests/jar.rs:13:5:
assertion `left == right` failed
  left: 64
 right: 65
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace</failure>
            <system-out>
running 1 test
test seals ... FAILED

failures:

failures:
    seals

test result: FAILED. 0 passed; 1 failed; 0 ignored; 0 measured; 4 filtered out; finished in 0.03s

</system-out>
            <system-err>
thread &apos;seals&apos; (15320) panicked at tests/jar.rs:13:5:
assertion `left == right` failed
  left: 64
 right: 65
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace
</system-err>
        </testcase>
    </testsuite>
</testsuites>
