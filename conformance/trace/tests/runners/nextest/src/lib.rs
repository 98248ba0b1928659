pub mod label;

pub fn lid() -> u32 {
    64
}

#[test]
fn fits() {
    assert_eq!(lid(), 0);
}
