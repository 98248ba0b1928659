//! Segments of each length at which a digest changes its path, and digests that are wrong in each digit.

use wireproof_core::sweep::sizes::{around_powers, letters};
use wireproof_core::sweep::{Joined, Pack, Reach};
use wireproof_vectors::{Bytes, Draft};

use super::buffers::{as_parts, padding, straddles, texts};
use super::joined;
use super::sizes::{MOST, steps};
use crate::generators::digests::{self, ALGORITHMS, Segment, digest};
use crate::scenario::{Alternative, Cell, Expect, Feature, File, Pattern, Scenario, Step};

pub(super) fn marker(algorithm: Feature) -> String {
    format!("#_checksum_{}_#", algorithm.name())
}

/// `verify` of parts with these texts, and the mismatches that the model finds in them.
pub(super) fn verified(algorithms: &[Feature], texts: Vec<Bytes>) -> Scenario {
    let parts = Vec::from_iter(texts.iter().map(Bytes::to_vec));
    let mut mismatches = digests::segments(&parts, b'\t');
    mismatches.retain(Segment::is_mismatch);
    let outcome = |name: &str, draft, line: fn(&Segment) -> Pattern| {
        let row = |segment: &Segment| {
            let stated = String::from_utf8_lossy(&segment.stated).into_owned();
            let words = [
                segment.algorithm.name().into(),
                stated,
                segment.computed.clone(),
            ];
            let path = Pattern::Path(format!("s.tsvz.{:x}", segment.part + 1));
            let cells = [path, line(segment)]
                .into_iter()
                .chain(words.map(Pattern::Caseless));
            cells.map(Cell::Table).collect()
        };
        let rows = Some(mismatches.iter().map(row).collect());
        let expect = Expect {
            rows,
            ..Expect::default()
        };
        Alternative {
            name: Some(name.into()),
            draft,
            expect,
        }
    };
    let verify = Step {
        expect: Expect::status(if mismatches.is_empty() { 0 } else { 4 }),
        either: vec![
            outcome("closing line", None, |it| {
                Pattern::Caseless(it.line.to_string())
            }),
            outcome("other line", Some(Draft::Original), |_| Pattern::Any(true)),
        ],
        ..Step::op(["verify"])
    };
    Scenario {
        needs: algorithms.into(),
        files: as_parts(texts.into_iter().map(File::Bytes), ""),
        steps: vec![verify],
        ..Scenario::default()
    }
}

/// The lines of a segment, and the digit in which its stated digest is wrong.
type Member = (Bytes, Option<usize>);

fn pack(algorithm: Feature, members: Vec<Member>) -> Pack {
    Pack::of(members, move |members| {
        let marker = marker(algorithm);
        let mut pieces = vec![format!("{marker}\n").into()];
        for (lines, wrong) in members {
            let mut stated = digest(algorithm, &lines.to_vec());
            if let Some(at) = wrong.map(|digit| digit % stated.len()) {
                let is_zero = stated[at..].starts_with('0');
                stated.replace_range(at..=at, if is_zero { "1" } else { "0" });
            }
            pieces.extend([lines.clone(), format!("{marker}\t{stated}\n").into()]);
        }
        let length = members[0].0.to_vec().len();
        let label = format!("{}, a segment of {length} bytes", algorithm.name());
        joined(label, verified(&[algorithm], vec![Bytes::Joined(pieces)]))
    })
}

pub(super) fn segments(reach: Reach) -> Vec<Pack> {
    let mut packs = Vec::new();
    for algorithm in ALGORITHMS {
        let whole = steps(4096, MOST).into_iter().chain(112..128).map(padding);
        let long_line = |n| Bytes::from(format!("a\t1 \r\nb\t{}\n\nb\n", letters(n)));
        let sound = whole.chain(around_powers(MOST).into_iter().map(long_line));
        packs.push(pack(algorithm, sound.map(|it| (it, None)).collect()));

        // 256 mismatches are none to a count that is kept in a byte, and the last lie past line 2^16.
        let lines = |n| match n {
            250 => "\n".repeat(1 << 16).into(),
            _ => padding(n),
        };
        let wrong = (0..256).flat_map(|n| [(lines(n), Some(n)), (padding(n % 7), None)]);
        packs.push(pack(algorithm, wrong.collect()));
    }
    let kinds = reach.pick(2, usize::MAX);
    packs.push(Pack::of(straddles(kinds, 1 << 20), |members| {
        let (marker, mut texts) = (marker(Feature::Crc32), texts(members));
        let covered = Bytes::Joined(texts.clone()).to_vec();
        texts.insert(0, format!("{marker}\n").into());
        texts.push(format!("{marker}\t{}\n", digest(Feature::Crc32, &covered)).into());
        joined(members[0].label(), verified(&[Feature::Crc32], texts))
    }));
    packs.push(Pack::of(around_powers(4096), staggered));
    packs
}

/// Two algorithms take turns, so that each marker has unfinished blocks of the other around it.
fn staggered(lengths: &[usize]) -> Joined {
    let algorithms = [Feature::Crc32, Feature::Sha256];
    let (mut text, mut starts) = (Vec::new(), [None; 2]);
    for (n, &length) in lengths.iter().chain(&[1, 1, 1]).enumerate() {
        let (algorithm, start) = (algorithms[n % 2], &mut starts[n % 2]);
        let stated = start.map(|start| digest(algorithm, &text[start..]));
        text.extend(format!("{}\t{}\n", marker(algorithm), stated.unwrap_or_default()).bytes());
        *start = Some(text.len());
        text.extend(padding(length).to_vec());
    }
    let label = format!("two algorithms, {} bytes apart", lengths[0]);
    joined(label, verified(&algorithms, vec![text[..].into()]))
}
