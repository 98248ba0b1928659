fn lid() -> u32 {
    jam_jar::lid() // [JAR-HELPER]
}

/// [JAR-PASS]
#[test]
fn fits() {
    assert_eq!(lid(), 64);
}

#[test]
fn seals() {
    assert_eq!(lid(), 65); // [JAR-FAIL]
}

#[test]
#[ignore = "no thread"]
// [JAR-SKIP]
fn turns() {
    assert_eq!(lid(), 64);
}

// [JAR-EACH]
mod stacks {
    #[test]
    fn small() {
        assert_eq!(super::lid(), 64);
    }

    #[test]
    fn large() {
        assert_eq!(super::lid(), 128);
    }
}
