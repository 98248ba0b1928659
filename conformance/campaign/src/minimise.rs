//! Shortening a failing input. libFuzzer's own minimiser takes any failure for the same one.

use anyhow::Result;

/// Deletes ever smaller pieces, for as long as the rest `still_fails` and time remains.
pub fn minimise(
    mut input: Vec<u8>,
    has_time: impl Fn() -> bool,
    mut still_fails: impl FnMut(&[u8]) -> Result<bool>,
) -> Result<Vec<u8>> {
    let mut piece = input.len().div_ceil(2);
    while piece > 0 {
        let mut end = input.len();
        while end > 0 && has_time() {
            let start = end.saturating_sub(piece);
            let shorter = [&input[..start], &input[end..]].concat();
            if still_fails(&shorter)? {
                input = shorter;
            }
            end = start;
        }
        piece /= 2;
    }
    Ok(input)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_the_failure_needs_is_left() {
        let input = [&[0; 700][..], b"a", &[0; 300], b"b", &[0; 9]].concat();
        let fails = |input: &[u8]| Ok(input.contains(&b'a') && input.contains(&b'b'));
        assert_eq!(minimise(input, || true, fails).unwrap(), b"ab");
    }
}
