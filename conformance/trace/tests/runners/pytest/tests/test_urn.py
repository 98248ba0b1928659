import jar


def test_fits():
    assert jar.fits(0)
