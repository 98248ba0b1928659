//! First-fit allocation of bits in a data section.

const WIDEST: usize = 7;

/// The free space of a data section.
///
/// Widths are powers of two and aligned to themselves, so the gaps below the end are at most one
/// of each width, and a narrower gap always lies before a wider one.
#[derive(Clone, Copy, Default)]
pub(super) struct Allocator {
    gaps: [Option<u32>; WIDEST],
    next_block: u32,
    end: u32,
}

impl Allocator {
    /// Claims `width` bits, a power of two up to 128, and returns their offset.
    pub fn claim(&mut self, width: u32) -> u32 {
        let class = width.trailing_zeros() as usize;
        // [TDBIN-REC-ALLOC] The narrowest gap that fits is also the lowest.
        let gap = (class..WIDEST).find_map(|wide| Some((self.gaps[wide].take()?, wide)));
        let (offset, wide) = gap.unwrap_or_else(|| {
            self.next_block += 128;
            (self.next_block - 128, WIDEST)
        });
        for rest in class..wide {
            self.gaps[rest] = Some(offset + (1 << rest));
        }
        self.end = self.end.max(offset + width);
        offset
    }

    pub fn words(&self) -> usize {
        self.end.div_ceil(64) as usize
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn agrees_with_a_search_of_every_offset(classes in prop::collection::vec(0..8, 0..40)) {
            let mut allocator = super::Allocator::default();
            let mut used = vec![false; 128 * 41];
            for width in classes.into_iter().map(|class| 1usize << class) {
                let lowest = used.chunks(width).position(|bits| !bits.contains(&true)).unwrap() * width;
                used[lowest..lowest + width].fill(true);
                prop_assert_eq!(allocator.claim(width as u32) as usize, lowest);
            }
            let end = used.iter().rposition(|&bit| bit).map_or(0, |last| last + 1);
            prop_assert_eq!(allocator.words(), end.div_ceil(64));
        }
    }
}
