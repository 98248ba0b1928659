//! Replay in memory, and part names.

use proptest::prelude::*;
use wireproof_tsvz::handler::RequestParser;
use wireproof_tsvz::{Codec, Dialect, Draft, Operation, PartName, Replay, Variant};

use crate::support::{Scratch, drafts, logs, seeded};

fn tabs(draft: Draft) -> Dialect {
    Dialect::strict(Variant::Tab, draft)
}

proptest! {
    #![proptest_config(seeded(500))]

    // §7.1
    #[test]
    fn chunking_changes_nothing(log in logs(), size in 1..20_usize, draft in drafts()) {
        let mut pieces = Replay::new(tabs(draft));
        pieces.begin_part("input");
        log.as_bytes().chunks(size).for_each(|chunk| pieces.feed(chunk));
        prop_assert!(pieces.rows().eq(Replay::of(tabs(draft), log.as_bytes()).rows()));
    }

    // §19.4 [TSVZ-REV-FINAL-STATE]
    #[test]
    fn a_snapshot_reads_the_same_and_so_does_what_follows(log in logs(), later in logs(), draft in drafts()) {
        let original = Replay::of(tabs(draft), log.as_bytes());
        let snapshot = original.snapshot();
        let compacted = Replay::of(tabs(draft), &snapshot);
        prop_assert_eq!(Vec::from_iter(compacted.rows()), Vec::from_iter(original.rows()));
        prop_assert_eq!(compacted.markers(), original.markers());

        let continued = |start: &[u8]| Vec::from_iter(Replay::of(tabs(draft), &[start, b"\n", later.as_bytes()].concat()).rows());
        prop_assert_eq!(continued(&snapshot), continued(log.as_bytes()));
    }

    #[test]
    fn a_changed_compressed_byte_never_loses_rows_in_silence(
        codec in prop::sample::select(&Codec::ALL),
        at in any::<prop::sample::Index>(),
        flipped in 1..=255_u8,
    ) {
        let mut bytes = ["a\t1\n", "b\t2\n", "c\t3\n"].map(|line| codec.compress(line.as_bytes()).unwrap()).concat();
        *at.get_mut(&mut bytes) ^= flipped;
        let mut replay = Replay::new(tabs(Draft::Original));
        replay.add_part("input", Some(codec), &bytes);
        prop_assert!(replay.rows().eq([["a", "1"], ["b", "2"], ["c", "3"]]) || !replay.findings().is_empty());
    }

    // §21.4.1
    #[test]
    fn requests_parse_the_same_however_they_are_cut(body in logs(), size in 1..9_usize) {
        let bytes = format!("set\t-\n{body}#\n--sync\tget\tk\r\n{body}--bad\tdelete\t-\nlen\n#\nlen\n").into_bytes();
        let parse = |size| {
            let mut parser = RequestParser::new(Draft::Original);
            let mut requests = Vec::new();
            for chunk in bytes.chunks(size) {
                parser.feed(chunk);
                requests.extend(std::iter::from_fn(|| parser.next_request().unwrap()).map(|request| format!("{request:?}")));
            }
            requests
        };
        prop_assert_eq!(parse(size), parse(bytes.len()));
        prop_assert_eq!(parse(size).len(), 4 + body.lines().count());
    }
}

// §3.4
#[test]
fn order_survives_the_reuse_of_memory() {
    let mut random = fastrand::Rng::with_seed(1);
    let (mut log, mut expected) = (String::new(), Vec::<[String; 2]>::new());
    for step in 0..30_000 {
        let key = format!("key{}", random.u8(..60));
        let position = expected.iter().position(|row| row[0] == key);
        if random.u8(..4) == 0 {
            log += &format!("{key}\n");
            expected.retain(|row| row[0] != key);
        } else {
            // Long rows are kept apart from short ones.
            let value = step.to_string().repeat([1, 1, 10, 60][random.usize(..4)]);
            log += &format!("{key}\t{value}\n");
            let row = [key, value];
            match position {
                Some(position) => expected[position] = row,
                None => expected.push(row),
            }
        }
    }
    assert_eq!(
        Vec::from_iter(Replay::of(tabs(Draft::Original), log.as_bytes()).rows()),
        expected
    );
}

// §17.2 §17.3
#[test]
fn part_names_follow_the_grammar() {
    let name = PartName::parse("dir.1/a.b.csvz.0A.rotated.zst").unwrap();
    assert_eq!(name.base.to_str(), Some("dir.1/a.b.csvz"));
    assert_eq!(
        (name.variant, name.strict, name.rotated, name.codec),
        (Variant::Comma, true, true, Some(Codec::Zstd))
    );
    let ordinal = |digits: &str| PartName::parse(format!("s.tsv.{digits}")).unwrap().ordinal;
    assert_eq!(name.ordinal, ordinal("a"));
    assert!(
        ordinal("f") < ordinal("10")
            && ordinal(&"f".repeat(40)) < ordinal(&format!("1{}", "0".repeat(40)))
    );
    for lookalike in [
        "s.tsvz.serve",
        "s.tsvz.rotated",
        "s.tsvz.gz.1",
        "s.tsvz.1.2",
        "s.tsvz.",
        "s.tsvz.+1",
        "tsvz",
        "s.ts",
        "s.tsvz/1",
    ] {
        assert_eq!(PartName::parse(lookalike), None, "{lookalike}");
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    /// A command keeps no more of the store than it needs, and a follower keeps all of it.
    #[test]
    fn a_command_answers_as_a_whole_replay_does(
        log in logs(),
        draft in drafts(),
        pick in any::<prop::sample::Index>(),
        padding in prop::sample::select(&["", " ", "\t"][..]),
        compressed: bool,
    ) {
        let scratch = match compressed {
            true => Scratch::with("s.tsvz.gz", Codec::Gzip.compress(log.as_bytes()).unwrap()),
            false => Scratch::with("s.tsvz", &log),
        };
        let whole = Replay::of(tabs(draft), log.as_bytes());
        let mut keys = Vec::from_iter(log.lines().map(|line| tabs(draft).fields(line).remove(0)));
        keys.push("absent".into());
        let key = pick.get(&keys).clone() + padding;
        for operation in [Operation::Len, Operation::Keys, Operation::Has(key.clone()), Operation::Get(vec![key])] {
            let (mut expected, mut found) = (Vec::new(), Vec::new());
            let status = whole.query(&operation, &mut expected).status;
            prop_assert_eq!(scratch.open(draft).run(&operation, &mut found).status, status);
            prop_assert_eq!(found, expected);
        }
    }
}
