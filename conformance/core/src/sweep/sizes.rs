//! The places, lengths and declared sizes at which tuned code changes its path.

use std::ops::RangeInclusive;

use super::Reach;

/// Every lane of a block of up to 64 bytes, and of the word after it.
pub const LANES: RangeInclusive<usize> = 0..=72;

/// The length of a text in which a whole block follows each of the [`LANES`].
pub const TWO_BLOCKS: usize = *LANES.end() + 65;

/// Lengths of a text, each with a place in it: every place of a short text, which overlapping loads
/// may cover; every lane before a whole block; the end of every length; and every place of a tail.
pub fn places(reach: Reach) -> Vec<(usize, usize)> {
    let every_place = |length| (0..length).map(move |at| (length, at));
    let short = (1..=reach.pick(17, TWO_BLOCKS)).flat_map(every_place);
    let lanes = LANES.map(|at| (TWO_BLOCKS, at));
    let ends = LANES.map(|at| (at + 1, at));
    let tail = every_place(95).skip(64);
    sorted(short.chain(lanes).chain(ends).chain(tail))
}

/// `length` bytes of letters, with `piece` put in the place of the one at `at`.
pub fn letters_with(length: usize, at: usize, piece: &[u8]) -> Vec<u8> {
    let mut text = letters(length).into_bytes();
    text.splice(at..=at, piece.iter().copied());
    text
}

/// Lower-case letters whose period is no block's size, so that a block out of place shows.
pub fn letters(length: usize) -> String {
    const PERIOD: &str = "abcdefghijklmnopqrstuvw";
    let mut text = PERIOD.repeat(length.div_ceil(PERIOD.len()));
    text.truncate(length);
    text
}

/// The usual sizes of a buffer, from 128 bytes to 1 MiB.
pub fn buffers() -> impl DoubleEndedIterator<Item = usize> + Clone {
    (7..=20).map(|power| 1 << power)
}

/// One under, at and one over each power of two up to `most`, in order and from 0.
pub fn around_powers(most: usize) -> Vec<usize> {
    sorted(powers(most).flat_map(|power| power - 1..=power + 1))
}

/// Those of [`around_powers`], every length up to 72, the powers of ten, and both sides of each step
/// at which a table or a buffer may grow.
pub fn lengths(most: usize) -> Vec<usize> {
    // The loads at which the tables of Python, Java, Go and Rust grow. 3/4 is also growth by a half.
    let loads = |slots: usize| [(2, 3), (3, 4), (13, 16), (7, 8)].map(|(a, b)| slots * a / b);
    let tens = (1..19).map(|power| 10_usize.pow(power));
    let steps = powers(most).flat_map(loads).chain(tens);
    let steps = steps.flat_map(|step| step.saturating_sub(1)..=step + 1);
    let others = steps.chain(LANES).filter(|&length| length <= most);
    sorted(others.chain(around_powers(most)))
}

/// Sizes to declare where `real` is right: those that wrap to it in a narrower integer, and those
/// at the ends of the integers' ranges.
pub fn declared(real: u64) -> Vec<u128> {
    let around = |bits: u32| {
        let end = 1_u128 << bits;
        [end - 2, end - 1, end, end + 1, end + u128::from(real)]
    };
    let sizes = [8, 16, 31, 32, 53, 63, 64].into_iter().flat_map(around);
    // Ten times a number can wrap to more than that number, which defeats a check for a decrease.
    let late = [32, 64].map(|bits| (10_u128 << bits) + u128::from(real));
    sorted(sizes.chain(late).filter(|&size| size != u128::from(real)))
}

fn powers(most: usize) -> impl Iterator<Item = usize> {
    (0..=most.max(1).ilog2()).map(|power| 1 << power)
}

fn sorted<T: Ord>(values: impl Iterator<Item = T>) -> Vec<T> {
    std::collections::BTreeSet::from_iter(values)
        .into_iter()
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sizes_straddle_each_edge() {
        assert_eq!(around_powers(8), [0, 1, 2, 3, 4, 5, 7, 8, 9]);
        let lengths = lengths(1024);
        assert!(
            [37, 682, 769, 832, 897, 1000]
                .iter()
                .all(|it| lengths.contains(it))
        );
        assert_eq!(lengths.last(), Some(&1025));
        assert!(declared(3).contains(&((1 << 64) + 3)) && !declared(255).contains(&255));
    }
}
