//! Packed bytes to words.

use std::hint::select_unpredictable;

use fearless_simd::{Level, Simd, dispatch};

use super::{LITERALS, SHORT_RUN, SHUFFLES, STREAK, Word, ZEROS, head_length, shuffle};
use crate::error::{Code, Error, Position, Result};
use crate::limits::MAX_BODY_BYTES;

/// The bytes that are measured at once, and with them those that the last element may take.
const BLOCK: usize = 256;
const WINDOW: usize = BLOCK + 10 + 8 * SHORT_RUN;
/// The words that are gathered before they go to the body.
const STAGED: usize = 128;
/// A body of more words than this, and than it has packed bytes, is mostly long runs of zeros.
const SPARSE: usize = 1 << 20;

/// Unpacks a body of at most `limit` bytes.
///
/// # Errors
/// If the input ends inside a word or a run, or the output would pass `limit`.
pub fn unpack(packed: &[u8], limit: usize) -> Result<Vec<u8>> {
    dispatch!(Level::new(), simd => unpack_words(simd, packed, limit)).map(Vec::into_flattened)
}

/// The words after its first that an element has, given its first, second and tenth bytes.
#[inline(always)]
fn run_length(tag: u8, second: u8, tenth: u8) -> u8 {
    // [TDBIN-PACK-RUNS]
    second * u8::from(tag == ZEROS) + tenth * u8::from(tag == LITERALS)
}

/// The bytes of an element, and the words of its run. Past the end, bytes count as zero.
#[inline(always)]
fn measure(element: &[u8]) -> (usize, usize) {
    let [tag, second, tenth] = [0, 1, 9].map(|at| element.get(at).copied().unwrap_or(0));
    let run = usize::from(run_length(tag, second, tenth));
    let literals = if tag == LITERALS { run } else { 0 };
    (usize::from(head_length(tag)) + 8 * literals, run)
}

/// The words that all of `packed` stands for, or its first fault.
#[cold]
fn count_words(packed: &[u8], limit: usize) -> Result<usize> {
    let (mut at, mut words) = (0, 0);
    while at < packed.len() {
        let (length, run) = measure(&packed[at..]);
        words += 1 + run;
        // [TDBIN-PACK-RUNS]
        if at + length > packed.len() {
            let message = "the packed bytes end inside this word or run";
            return Err(Error::at_byte(Code::PackedTruncated, at, message));
        }
        // [TDBIN-WIRE-LIMITS]
        if words > MAX_BODY_BYTES / 8 {
            return Err(Error::body_too_long(Position::Byte(at)));
        }
        // [TDBIN-PACK-RUNS]
        if words > limit / 8 {
            let message =
                format_args!("the body unpacks to more than the output limit of {limit} bytes");
            return Err(Error::at_byte(Code::OutputLimit, at, message));
        }
        at += length;
    }
    Ok(words)
}

/// The body so far. Any words past `filled` are zero.
struct Output<'a> {
    words: Vec<Word>,
    filled: usize,
    /// It may have this many words before `packed` has to be counted.
    allowed: usize,
    packed: &'a [u8],
    limit: usize,
}

impl Output<'_> {
    /// Takes the next `count` words, and returns where they start.
    #[inline(always)]
    fn claim(&mut self, count: usize, is_whole: bool) -> Result<usize> {
        if !is_whole || self.filled + count > self.allowed {
            self.allowed = count_words(self.packed, self.limit)?;
            // Zeroed memory takes no room until it is written, and long runs of zeros never are.
            let known = std::mem::replace(&mut self.words, vec![[0; 8]; self.allowed]);
            self.words[..known.len()].copy_from_slice(&known);
        }
        self.filled += count;
        Ok(self.filled - count)
    }

    #[inline(always)]
    fn write(&mut self, start: usize, new: &[Word]) {
        match self.words.get_mut(start..start + new.len()) {
            Some(room) => room.copy_from_slice(new),
            None => self.words.extend_from_slice(new),
        }
    }
}

#[inline(always)]
fn unpack_words<S: Simd>(simd: S, packed: &[u8], limit: usize) -> Result<Vec<Word>> {
    let allowed = (limit.min(MAX_BODY_BYTES) / 8).min(SPARSE.max(packed.len()));
    let words = Vec::with_capacity(allowed.min(packed.len() / 3 + SHORT_RUN));
    let mut out = Output {
        words,
        filled: 0,
        allowed,
        packed,
        limit,
    };
    let (mut rest, mut staged, mut short_streak) = (packed, None, 0);
    while let Some(&tag) = rest.first() {
        let (length, run) = measure(rest);
        short_streak = (short_streak + 1) * usize::from(run <= SHORT_RUN);
        if short_streak >= STREAK
            && let Some(window) = rest.first_chunk()
        {
            let staged = staged.get_or_insert([[0; 8]; STAGED + SHORT_RUN]);
            let (length, count) = unpack_block(simd, window, staged);
            let start = out.claim(count, true)?;
            out.write(start, &staged[..count]);
            rest = &rest[length..];
            continue;
        }
        let start = out.claim(1 + run, length <= rest.len())?;
        match tag {
            ZEROS => out.words.resize(out.words.len().max(out.filled), [0; 8]),
            _ => {
                let kept = first_word(packed, packed.len() - rest.len() + 1);
                out.write(
                    start,
                    &[shuffle(simd, kept, &SHUFFLES.spread[usize::from(tag)])],
                );
                if run > 0 {
                    out.write(start + 1, rest[10..length].as_chunks().0);
                }
            }
        }
        rest = &rest[length..];
    }
    Ok(out.words)
}

/// The bytes from `at` on, of which there is one at least, filled out with zeros.
#[inline(always)]
fn first_word(bytes: &[u8], at: usize) -> Word {
    match (bytes[at..].first_chunk(), bytes.last_chunk()) {
        (Some(&word), _) => word,
        (_, Some(&last)) => {
            (u64::from_le_bytes(last) >> (8 * (at + 8 - bytes.len()))).to_le_bytes()
        }
        _ => std::array::from_fn(|index| bytes.get(at + index).copied().unwrap_or(0)),
    }
}

/// Unpacks elements up to a long run or the end of a block. Returns their bytes and their words.
#[inline(always)]
fn unpack_block<S: Simd>(
    simd: S,
    window: &[u8; WINDOW],
    staged: &mut [Word; STAGED + SHORT_RUN],
) -> (usize, usize) {
    // Each byte is measured as if it were a tag, so that finding the next takes a single load.
    let (mut lengths, mut runs) = ([0u8; BLOCK], [0u8; BLOCK]);
    for at in 0..BLOCK {
        let tag = window[at];
        runs[at] = run_length(tag, window[at + 1], window[at + 9]);
        lengths[at] = head_length(tag).wrapping_add((runs[at] & tag) << 3);
    }
    let (mut at, mut words) = (0, 0);
    while at < BLOCK && words < STAGED && usize::from(runs[at]) <= SHORT_RUN {
        let (tag, kept) = (window[at], window[at + 1..].as_chunks().0[0]);
        staged[words] = shuffle(simd, kept, &SHUFFLES.spread[usize::from(tag)]);
        let literals = &window[at + 10..][..8 * SHORT_RUN];
        let run = select_unpredictable(tag == LITERALS, literals, &[0; 8 * SHORT_RUN]);
        staged[words + 1..][..SHORT_RUN]
            .as_flattened_mut()
            .copy_from_slice(run);
        (at, words) = (
            at + usize::from(lengths[at]),
            words + 1 + usize::from(runs[at]),
        );
    }
    (at, words)
}
