#[cfg(test)]
mod tests {
    // [JAR-NESTED]
    #[test]
    fn seals() {
        assert_eq!(crate::lid(), 64);
    }
}
