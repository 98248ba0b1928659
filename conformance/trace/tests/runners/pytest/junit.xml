<?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests"><testsuite name="pytest" errors="0" failures="3" skipped="1" tests="7" time="0.127" timestamp="2027-01-01T09:15:54.766480+00:00"><testcase classname="tests.test_jar" name="test_fits" time="0.001" /><testcase classname="tests.test_jar" name="test_seals" time="0.001"><failure message="assert False&#10; +  where False = &lt;function seals at 0x7f486feb0220&gt;(64)&#10; +    where &lt;function seals at 0x7f486feb0220&gt; = jar.seals&#10; +    and   64 = lid()">def test_seals():
&gt;       assert jar.seals(lid())  # [JAR-FAIL]
        ^^^^^^^^^^^^^^^^^^^^^^^
E       assert False
E        +  where False = &lt;function seals at 0x7f486feb0220&gt;(64)
E        +    where &lt;function seals at 0x7f486feb0220&gt; = jar.seals
E        +    and   64 = lid()

tests/test_jar.py:15: AssertionError</failure></testcase><testcase classname="tests.test_jar" name="test_turns" time="0.000"><skipped type="pytest.skip" message="no thread">tests/test_jar.py:18: no thread</skipped></testcase><testcase classname="tests.test_jar.TestLabel" name="test_seals" time="0.000" /><testcase classname="tests.test_jar" name="test_stacks[1]" time="0.001" /><testcase classname="tests.test_jar" name="test_stacks[2]" time="0.001"><failure message="assert 2 == 1">size = 2

    @pytest.mark.parametrize("size", [1, 2])
    def test_stacks(size):
&gt;       assert size == 1
E       assert 2 == 1

tests/test_jar.py:33: AssertionError</failure></testcase><testcase classname="tests.test_urn" name="test_fits" time="0.001"><failure message="assert False&#10; +  where False = &lt;function fits at 0x7f486feb0180&gt;(0)&#10; +    where &lt;function fits at 0x7f486feb0180&gt; = jar.fits">def test_fits():
&gt;       assert jar.fits(0)
E       assert False
E        +  where False = &lt;function fits at 0x7f486feb0180&gt;(0)
E        +    where &lt;function fits at 0x7f486feb0180&gt; = jar.fits

tests/test_urn.py:5: AssertionError</failure></testcase></testsuite></testsuites>