import jar
import pytest


def lid():
    return 64  # [JAR-HELPER]


# [JAR-PASS]
def test_fits():
    assert jar.fits(lid())


def test_seals():
    assert jar.seals(lid())  # [JAR-FAIL]


@pytest.mark.skip(reason="no thread")
def test_turns():
    """[JAR-SKIP]"""
    assert jar.turns(lid())


class TestLabel:
    # [JAR-NESTED]
    def test_seals(self):
        assert lid()


# [JAR-EACH]
@pytest.mark.parametrize("size", [1, 2])
def test_stacks(size):
    assert size == 1
