//! Packing, which drops zero bytes. It is Cap'n Proto's scheme.

use crate::error::{Code, Error, Position, Result};
use crate::limits::MAX_BODY_BYTES;

const LONGEST_RUN: usize = 255;

/// Bit `n` is set where byte `n` is not zero.
#[inline]
fn tag_of(word: [u8; 8]) -> u8 {
    const LOW_BITS: u64 = 0x7f7f_7f7f_7f7f_7f7f;
    let word = u64::from_le_bytes(word);
    let high_bits = (((word & LOW_BITS) + LOW_BITS) | word) & !LOW_BITS;
    (high_bits.wrapping_mul(0x0002_0408_1020_4081) >> 56) as u8
}

/// Whether only the lowest bytes are marked, as for most numbers and the ends of strings.
#[inline]
fn is_prefix(tag: u8) -> bool {
    (u32::from(tag) + 1).is_power_of_two()
}

/// Packs a body.
///
/// Zero runs are as long as they can be. A literal run takes words with at most one zero byte.
///
/// # Errors
/// If `body` is not a whole number of words.
pub fn pack(body: &[u8]) -> Result<Vec<u8>> {
    let (mut words, rest) = body.as_chunks::<8>();
    if !rest.is_empty() {
        return Err(Error::at_word(
            Code::BadLength,
            words.len(),
            "the body ends inside a word",
        ));
    }
    // No word takes over 10 bytes, and the spare ones let each be written as a fixed window.
    let mut packed = vec![0; words.len() * 10 + 16];
    let mut end = 0;
    while let Some((&word, after)) = words.split_first() {
        words = after;
        let window: &mut [u8; 16] = packed[end..].first_chunk_mut().expect("room was reserved");
        // [TDBIN-PACK-WORD]
        let tag = tag_of(word);
        window[0] = tag;
        let candidates = || words.iter().take(LONGEST_RUN);
        // [TDBIN-PACK-RUNS]
        match tag {
            0x00 => {
                let run = candidates().take_while(|&&word| word == [0; 8]).count();
                window[1] = run as u8;
                end += 2;
                words = &words[run..];
            }
            0xff => {
                let dense = |&&word: &&[u8; 8]| tag_of(word).count_zeros() <= 1;
                let (run, after) = words.split_at(candidates().take_while(dense).count());
                window[1..9].copy_from_slice(&word);
                window[9] = run.len() as u8;
                end += 10;
                if !run.is_empty() {
                    packed[end..][..run.len() * 8].copy_from_slice(run.as_flattened());
                    end += run.len() * 8;
                }
                words = after;
            }
            _ if is_prefix(tag) => {
                window[1..9].copy_from_slice(&word);
                end += 1 + tag.trailing_ones() as usize;
            }
            _ => {
                let mut kept = 1;
                for byte in word {
                    window[kept] = byte;
                    kept += usize::from(byte != 0);
                }
                end += kept;
            }
        }
    }
    packed.truncate(end);
    Ok(packed)
}

/// Unpacks a body of at most `limit` bytes.
///
/// # Errors
/// If the input ends inside a word or a run, or the output would pass `limit`.
pub fn unpack(packed: &[u8], limit: usize) -> Result<Vec<u8>> {
    let most = limit.min(MAX_BODY_BYTES) / 8;
    let mut words: Vec<[u8; 8]> = Vec::with_capacity(most.min(packed.len() / 3));
    let mut at = 0;
    while at < packed.len() {
        // Near the end the window is filled out with zeros; `next` shows if any was needed.
        let window: [u8; 10] = packed[at..].first_chunk().copied().unwrap_or_else(|| {
            std::array::from_fn(|index| packed.get(at + index).copied().unwrap_or(0))
        });
        let [tag, kept @ .., literals] = window;
        // [TDBIN-PACK-RUNS]
        let (word, run, next) = match tag {
            0x00 => ([0; 8], usize::from(kept[0]), at + 2),
            0xff => (
                kept,
                usize::from(literals),
                at + 10 + usize::from(literals) * 8,
            ),
            _ => {
                let (word, taken) = spread(tag, kept);
                (word, 0, at + 1 + taken)
            }
        };
        // [TDBIN-PACK-RUNS]
        if next > packed.len() {
            let message = "the packed bytes end inside this word or run";
            return Err(Error::at_byte(Code::PackedTruncated, at, message));
        }
        // [TDBIN-PACK-RUNS]
        if words.len() + run >= most {
            return Err(too_long(at, limit));
        }
        words.push(word);
        match tag {
            _ if run == 0 => {}
            0x00 => words.resize(words.len() + run, [0; 8]),
            _ => words.extend_from_slice(packed[at + 10..next].as_chunks().0),
        }
        at = next;
    }
    Ok(words.into_flattened())
}

#[cold]
fn too_long(at: usize, limit: usize) -> Error {
    // [TDBIN-WIRE-LIMITS]
    if limit >= MAX_BODY_BYTES {
        return Error::body_too_long(Position::Byte(at));
    }
    let message = format_args!("the body unpacks to more than the output limit of {limit} bytes");
    Error::at_byte(Code::OutputLimit, at, message)
}

/// Puts the kept bytes back where `tag` marks them, and says how many there were.
#[inline]
fn spread(tag: u8, kept: [u8; 8]) -> ([u8; 8], usize) {
    let mut kept = u64::from_le_bytes(kept);
    if is_prefix(tag) {
        let taken = tag.trailing_ones();
        return (
            (kept & !(u64::MAX << (8 * taken))).to_le_bytes(),
            taken as usize,
        );
    }
    let (mut word, mut taken, mut marks) = (0, 0, tag);
    // [TDBIN-PACK-WORD]
    while marks != 0 {
        word |= (kept & 0xff) << (8 * marks.trailing_zeros());
        kept >>= 8;
        taken += 1;
        marks &= marks - 1;
    }
    (word.to_le_bytes(), taken)
}
