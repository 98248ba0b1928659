//! The packer and unpacker work on blocks, so they are held to plain ones that take a word at a time.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use wireproof_tdbin::Code;
use wireproof_tdbin::pack::{pack, unpack};

fn plain_pack(mut words: &[[u8; 8]]) -> Vec<u8> {
    let zeros = |word: &[u8; 8]| word.iter().filter(|&&byte| byte == 0).count();
    let mut packed = Vec::new();
    while let Some(word) = words.split_off_first() {
        packed.push((0..8).map(|at| u8::from(word[at] != 0) << at).sum());
        packed.extend(word.iter().filter(|&&byte| byte != 0));
        let allowed = match zeros(word) {
            8 => 8..=8,
            0 => 0..=1,
            _ => continue,
        };
        let run = words.iter().take(255);
        let run = run
            .take_while(|word| allowed.contains(&zeros(word)))
            .count();
        packed.push(run as u8);
        let run = words.split_off(..run).unwrap();
        packed.extend(run.as_flattened().iter().filter(|_| zeros(word) == 0));
    }
    packed
}

fn plain_unpack(mut packed: &[u8]) -> Option<Vec<u8>> {
    let mut body = Vec::new();
    while let Some(&tag) = packed.split_off_first() {
        for at in 0..8 {
            body.push(match tag >> at & 1 {
                1 => *packed.split_off_first()?,
                _ => 0,
            });
        }
        if let 0 | 0xff = tag {
            let run = 8 * usize::from(*packed.split_off_first()?);
            match tag {
                0 => body.resize(body.len() + run, 0),
                _ => body.extend(packed.split_off(..run)?),
            }
        }
    }
    Some(body)
}

/// Mostly short stretches, which go through blocks, and some around the longest run.
fn words() -> impl Strategy<Value = Vec<[u8; 8]>> {
    let mask = prop_oneof![Just(0), Just(0xff), Just(0x7f), Just(0xef), any::<u8>()];
    let count =
        prop_oneof![60 => 1..3_usize, 8 => 3..8_usize, 1 => 50..70_usize, 1 => 254..259_usize];
    let stretch = (mask, 1..=u8::MAX, count).prop_map(|(mask, byte, count)| {
        vec![std::array::from_fn(|at| (mask >> at & 1) * byte); count]
    });
    prop::collection::vec(stretch, 0..200).prop_map(|stretches| stretches.concat())
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_body_packs_as_it_would_word_by_word(words in words()) {
        let body = words.as_flattened();
        let packed = pack(body).unwrap();
        prop_assert_eq!(&packed, &plain_pack(&words));
        prop_assert_eq!(unpack(&packed, body.len()).unwrap(), body);
        if let Some(less) = body.len().checked_sub(1) {
            prop_assert_eq!(unpack(&packed, less).unwrap_err().code(), Code::OutputLimit);
        }
    }

    #[test]
    fn damaged_bytes_unpack_as_they_would_word_by_word(
        words in words(),
        changed: prop::sample::Index,
        byte: u8,
        cut in 0..12_usize,
    ) {
        let mut packed = plain_pack(&words);
        packed.insert(changed.index(packed.len() + 1), byte);
        packed.truncate(packed.len().saturating_sub(cut));
        prop_assert_eq!(unpack(&packed, usize::MAX).ok(), plain_unpack(&packed));
    }
}

#[test]
fn a_body_of_mostly_long_zero_runs_unpacks_whole() {
    let packed = [&[0, 255].repeat(5_000)[..], &[1, 7].repeat(400), &[0, 9]].concat();
    assert!(unpack(&packed, usize::MAX).ok() == plain_unpack(&packed));
}
