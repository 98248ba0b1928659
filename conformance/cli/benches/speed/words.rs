//! Text whose lengths and letters no processor can foresee.

use fastrand::Rng;

/// One in twelve is not ASCII.
pub fn word(rng: &mut Rng) -> String {
    let mut word: String = (0..rng.usize(1..11)).map(|_| rng.lowercase()).collect();
    word.extend(['ø', 'ü', '語'].get(rng.usize(..36)));
    word
}

pub fn sentence(rng: &mut Rng, most_words: usize) -> String {
    Vec::from_iter((0..rng.usize(1..=most_words)).map(|_| word(rng))).join(" ")
}
