//! Words to packed bytes.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x16, u8x64};

use super::{LITERALS, SHORT_RUN, SHUFFLES, STREAK, Word, ZEROS, head_length, shuffle};
use crate::error::{Code, Error, Result};

const LONGEST_RUN: usize = u8::MAX as usize;
/// The words that are measured at once, a bit each.
const BLOCK: usize = u64::BITS as usize;
/// The bytes that are written for each element, of which the next overwrites those not needed.
const WINDOW: usize = 10 + 8 * SHORT_RUN;
const STAGED: usize = 9 * BLOCK + WINDOW;

/// Packs a body.
///
/// Zero runs are as long as they can be. A literal run takes words with at most one zero byte.
///
/// # Errors
/// If `body` is not a whole number of words.
pub fn pack(body: &[u8]) -> Result<Vec<u8>> {
    let (words, rest) = body.as_chunks::<8>();
    if !rest.is_empty() {
        let message = "the body ends inside a word";
        return Err(Error::at_word(Code::BadLength, words.len(), message));
    }
    Ok(dispatch!(Level::new(), simd => pack_words(simd, words)))
}

#[inline(always)]
fn pack_words<S: Simd>(simd: S, mut words: &[Word]) -> Vec<u8> {
    // Two words in a row take at most 18 bytes.
    let mut packed = Vec::with_capacity(9 * words.len() + 10);
    let (mut staged, mut short_streak) = (None, 0);
    while !words.is_empty() {
        if short_streak >= STREAK
            && let Some(block) = words.first_chunk()
        {
            let staged = staged.get_or_insert([0; STAGED]);
            let (length, taken, elements) = pack_block(simd, block, staged);
            packed.extend_from_slice(&staged[..length]);
            words = &words[taken..];
            if elements >= STREAK {
                continue;
            }
        }
        let run = pack_element(simd, words, &mut packed);
        short_streak = (short_streak + 1) * usize::from(run <= SHORT_RUN);
        words = &words[1 + run..];
    }
    packed
}

/// The tags of eight words, one to a byte.
#[inline(always)]
fn tags_of<S: Simd>(simd: S, words: &[Word; 8]) -> u64 {
    // [TDBIN-PACK-WORD]
    !u8x64::from_slice(simd, words.as_flattened())
        .simd_eq(0)
        .to_bitmask()
}

#[inline(always)]
fn tag_of<S: Simd>(simd: S, word: Word) -> u8 {
    !u8x16::from_slice(simd, [word; 2].as_flattened())
        .simd_eq(0)
        .to_bitmask() as u8
}

/// Writes an element up to its run, in the first [`head_length`] bytes of `window`.
#[inline(always)]
fn write_head<S: Simd>(simd: S, word: Word, tag: u8, run: usize, window: &mut [u8]) {
    window[0] = tag;
    window[1..9].copy_from_slice(&shuffle(simd, word, &SHUFFLES.squeeze[usize::from(tag)]));
    // [TDBIN-PACK-RUNS] A count follows the kept bytes.
    window[1 + tag.count_ones() as usize] = run as u8;
}

/// Packs the first element, and returns the words in its run.
#[inline(always)]
fn pack_element<S: Simd>(simd: S, words: &[Word], packed: &mut Vec<u8>) -> usize {
    let (tag, after) = (
        tag_of(simd, words[0]),
        &words[1..words.len().min(1 + LONGEST_RUN)],
    );
    let run = match tag {
        ZEROS => leading(simd, after, |tags| tags),
        LITERALS => leading(simd, after, two_or_more_zeros),
        _ => 0,
    };
    let start = packed.len();
    packed.extend_from_slice(&[0; 10]);
    write_head(simd, words[0], tag, run, &mut packed[start..]);
    packed.truncate(start + usize::from(head_length(tag)));
    if tag == LITERALS && run > 0 {
        packed.extend_from_slice(after[..run].as_flattened());
    }
    run
}

/// Of eight tags, leaves those bytes not zero whose words a literal run does not take.
#[inline(always)]
fn two_or_more_zeros(tags: u64) -> u64 {
    const ONES: u64 = u64::from_le_bytes([1; 8]);
    // This clears the lowest set bit of each byte, and its top bit keeps the borrow inside.
    ((!tags | ONES << 7) - ONES) & !tags
}

/// How many of `words` come before the first whose tag `stops` turns into a byte that is not zero.
#[inline(always)]
fn leading<S: Simd>(simd: S, words: &[Word], stops: impl Fn(u64) -> u64) -> usize {
    let mut count = 0;
    while let Some(eight) = words[count..].first_chunk() {
        match stops(tags_of(simd, eight)) {
            0 => count += 8,
            stopped => return count + stopped.trailing_zeros() as usize / 8,
        }
    }
    while count < words.len() && stops(tag_of(simd, words[count]).into()) as u8 == 0 {
        count += 1;
    }
    count
}

/// Packs the elements that surely end inside a block. Returns their bytes, words and number.
#[inline(always)]
fn pack_block<S: Simd>(
    simd: S,
    block: &[Word; BLOCK + SHORT_RUN],
    staged: &mut [u8; STAGED],
) -> (usize, usize, usize) {
    let mut tags = [0; BLOCK];
    for (tags, eight) in tags.as_chunks_mut().0.iter_mut().zip(block.as_chunks().0) {
        *tags = tags_of(simd, eight).to_le_bytes();
    }
    let mut ends = element_starts(simd, &tags) & !1;
    let (mut start, mut length, elements) = (0, 0, ends.count_ones() as usize);
    while ends != 0 {
        let end = ends.trailing_zeros() as usize;
        let (tag, run) = (tags[start], end - start - 1);
        let (head, literals) = (
            usize::from(head_length(tag)),
            run * usize::from(tag == LITERALS),
        );
        let window = &mut staged[length..][..WINDOW];
        write_head(simd, block[start], tag, run, window);
        window[10..].copy_from_slice(block[start + 1..][..SHORT_RUN].as_flattened());
        if literals > SHORT_RUN {
            let run = block[start + 1..end].as_flattened();
            staged[length + head..][..run.len()].copy_from_slice(run);
        }
        (start, length, ends) = (end, length + head + 8 * literals, ends & (ends - 1));
    }
    (length, start, elements)
}

/// A bit for each word that starts an element, given that the first does.
#[inline(always)]
fn element_starts<S: Simd>(simd: S, tags: &[u8; BLOCK]) -> u64 {
    let tags = u8x64::from_slice(simd, tags);
    let (zero, full) = (
        tags.simd_eq(ZEROS).to_bitmask(),
        tags.simd_eq(LITERALS).to_bitmask(),
    );
    let dense = (tags | (tags + 1)).simd_eq(u8::MAX).to_bitmask();
    let after_full = full << 1 & dense;
    // The carry of the sum goes from each such word to the end of the dense ones.
    let literals = (dense.wrapping_add(after_full) ^ dense) & dense | after_full;
    !(literals | zero << 1 & zero)
}
