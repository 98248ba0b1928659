def fits(lid: int) -> bool:
    # [JAR-PASS]
    return lid == 64


def seals(lid: int) -> bool:
    return lid > 64  # [JAR-FAIL]


def turns(lid: int) -> bool:
    # [JAR-SKIP]
    return lid > 0
