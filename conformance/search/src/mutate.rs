//! Mutations: LibAFL's for entropy and whole inputs, and a few more for what is inside a value.

use fastrand::Rng;
use libafl::inputs::BytesInput;
use libafl::mutators::{
    HavocMutationsType, Mutator, SingleChoiceScheduledMutator, havoc_mutations,
};

use crate::coverage::{IN_MEMORY, State};

pub(crate) struct Mutations(SingleChoiceScheduledMutator<HavocMutationsType>);

impl Mutations {
    pub fn new() -> Self {
        Self(SingleChoiceScheduledMutator::new(havoc_mutations()))
    }

    /// Mostly one mutation, since a second one usually hides the first behind a refusal.
    pub fn havoc(&mut self, state: &mut State, random: &mut Rng, bytes: &[u8]) -> Vec<u8> {
        let mut input = BytesInput::new(bytes.to_vec());
        for _ in 0..pick(random, &[1, 1, 1, 2, 2, 4]) {
            self.0.mutate(state, &mut input).expect(IN_MEMORY);
        }
        input.into_inner()
    }

    /// A generator reads its choices from fixed places, so most changes move nothing.
    pub fn entropy(&mut self, state: &mut State, random: &mut Rng, old: &[u8]) -> Vec<u8> {
        if old.is_empty() || random.u8(..4) == 0 {
            return self.havoc(state, random, old);
        }
        let mut entropy = old.to_vec();
        for _ in 0..random.usize(1..=4) {
            // The first bytes decide the most, and the last may not be read at all.
            let end = random.usize(1..=entropy.len());
            let stretch = entropy[random.usize(..end)..].iter_mut();
            match pick(random, &[1, 1, 1, 2, 8, 0]) {
                0 => stretch.take(4 << random.u8(..7)).for_each(|byte| *byte = 0),
                width => stretch.take(width).for_each(|byte| *byte = random.u8(..)),
            }
        }
        entropy
    }

    /// A value that is likely to be of the same kind. `other` is one from elsewhere in the corpus.
    pub fn value(
        &mut self,
        state: &mut State,
        random: &mut Rng,
        old: &[u8],
        other: &[u8],
    ) -> Vec<u8> {
        let mut value = old.to_vec();
        let (anywhere, last) = (random.usize(..=old.len()), old.len().saturating_sub(1));
        let at = pick(random, &[anywhere, anywhere, anywhere, 0, last]);
        let byte = byte_like(random, old.get(at).or(old.last()));
        match random.u8(..16) {
            0..=5 if at < old.len() => value[at] = byte,
            0..=6 => value.insert(at, byte),
            7 => drop(value.drain(at..random.usize(at..=old.len()))),
            8 | 9 => {
                let most = pick(random, &[8, 8, 32, 32, 300]);
                let filler = std::iter::repeat_n(byte, random.usize(1..=most));
                value.splice(at..at, filler);
            }
            10 => value = [&old[..at], &other[random.usize(..=other.len())..]].concat(),
            11 => value = other.to_vec(),
            12 | 13 => replace_number(random, &mut value, at),
            _ => value = self.havoc(state, random, old),
        }
        value
    }
}

pub(crate) fn pick<T: Copy>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())]
}

/// The bytes that may well stand where this one does.
fn kin(byte: Option<&u8>) -> std::ops::RangeInclusive<u8> {
    match byte {
        Some(b' '..=b'~') | None => b' '..=b'~',
        Some(_) => 0..=u8::MAX,
    }
}

fn byte_like(random: &mut Rng, byte: Option<&u8>) -> u8 {
    match (byte, random.u8(..8)) {
        (_, 0) => random.u8(..),
        (Some(b'0'..=b'9'), 2..) => random.u8(b'0'..=b'9'),
        _ => random.u8(kin(byte)),
    }
}

/// Replaces the digits around a place by as many others, or by a number near a round one.
fn replace_number(random: &mut Rng, value: &mut Vec<u8>, at: usize) {
    let before = value[..at]
        .iter()
        .rev()
        .take_while(|it| it.is_ascii_digit());
    let after = value[at..].iter().take_while(|it| it.is_ascii_digit());
    let digits = at - before.count()..at + after.count();
    let round = match random.u8(..4) {
        0 => 1u128 << random.u32(..=64),
        1 => 10u128.pow(random.u32(..=20)),
        _ => return value[digits].fill_with(|| random.u8(b'0'..=b'9')),
    };
    let (number, width) = (round + random.u128(..3) - 1, digits.len());
    value.splice(digits, format!("{number:0width$}").into_bytes());
}
