//! Packing, which drops zero bytes. It is Cap'n Proto's scheme.
//!
//! An *element* is a tag, the bytes that it marks and any run after them. Which kind comes next is
//! as good as random, so both directions measure a block of elements with vector instructions, and
//! then move each by a shuffle and a copy of fixed size. Among long runs, and near the end,
//! they take an element at a time.

mod packer;
mod unpacker;

use fearless_simd::prelude::*;
use fearless_simd::u8x16;

pub use packer::pack;
pub use unpacker::unpack;

type Word = [u8; 8];

/// The tags that a count and a run follow.
const ZEROS: u8 = 0x00;
const LITERALS: u8 = 0xff;

/// The words of the longest run that is copied without a branch.
const SHORT_RUN: usize = 4;

/// Blocks pay only among short runs, so one is tried after this many elements without a long one.
const STREAK: usize = 8;

/// The bytes of an element up to its run.
#[inline(always)]
fn head_length(tag: u8) -> u8 {
    // [TDBIN-PACK-RUNS]
    1 + tag.count_ones() as u8 + u8::from(tag == ZEROS || tag == LITERALS)
}

/// For each tag, the shuffles that drop a word's zero bytes and that put them back.
struct Shuffles {
    squeeze: [[u8; 16]; 256],
    spread: [[u8; 16]; 256],
}

static SHUFFLES: Shuffles = {
    // The upper half of what is shuffled is zero.
    let (mut squeeze, mut spread, mut tag) = ([[8; 16]; 256], [[8; 16]; 256], 0);
    while tag < 256 {
        let (mut byte, mut kept) = (0, 0);
        while byte < 8 {
            // [TDBIN-PACK-WORD]
            if tag >> byte & 1 == 1 {
                (squeeze[tag][kept], spread[tag][byte]) = (byte as u8, kept as u8);
                kept += 1;
            }
            byte += 1;
        }
        tag += 1;
    }
    Shuffles { squeeze, spread }
};

#[inline(always)]
fn shuffle<S: Simd>(simd: S, word: Word, order: &[u8; 16]) -> Word {
    let bytes = u8x16::from_slice(simd, [word, [0; 8]].as_flattened());
    let shuffled: [u8; 16] = bytes.swizzle_dyn(u8x16::from_slice(simd, order)).into();
    shuffled.as_chunks().0[0]
}
