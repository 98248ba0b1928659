//! A store that stays in memory answers as a fresh read does, whatever others do to the files.

use std::fs;

use proptest::prelude::*;
use wireproof_tsvz::{Draft, Operation, Store, handler};

use crate::support::{Scratch, append, drafts, logs, seeded};

fn observe(store: &mut Store) -> String {
    String::from_utf8(handler::answer(store, b"read\nget\tmissing\ta \nverify\n")).unwrap()
}

proptest! {
    #![proptest_config(seeded(150))]

    // §21.1.2 §21.8.1 §21.8.5
    #[test]
    fn outside_changes_are_followed(draft in drafts(), changes in prop::collection::vec((0..12_u8, logs(), 0..3_usize), 1..10)) {
        let scratch = Scratch::with("s.tsvz", "");
        let mut follower = scratch.open(draft).following();
        for (kind, log, torn) in changes {
            let log = &log.as_bytes()[..log.len().saturating_sub(torn)];
            match kind {
                0 => fs::write(&scratch.store, log).unwrap(),
                1 => fs::write(scratch.path("new"), log).and_then(|()| fs::rename(scratch.path("new"), &scratch.store)).unwrap(),
                2 => append(&scratch.path("s.tsvz.5"), log),
                3 => _ = fs::rename(scratch.path("s.tsvz.5"), scratch.path("s.tsvz.5.rotated")),
                4 => _ = scratch.open(draft).run(&Operation::Scrub, &mut Vec::new()),
                5 => _ = scratch.open(draft).run(&Operation::Clear, &mut Vec::new()),
                6 | 7 => _ = handler::answer(&mut follower, &[b"popitem\nset\t-\n", log, b"\n#\n"].concat()),
                _ => append(&scratch.store, log),
            }
            prop_assert_eq!(observe(&mut follower), observe(&mut scratch.open(draft)));
        }
    }
}

#[test]
fn a_rewrite_that_keeps_the_end_and_grows_is_not_taken_for_an_append() {
    let filler = "filler\t0\n".repeat(1000);
    let scratch = Scratch::with("s.tsvz", format!("a\t1\n{filler}"));
    let mut follower = scratch.open(Draft::Original).following();
    assert_eq!(handler::answer(&mut follower, b"get\ta\n"), b"a\t1\n#0\n");
    fs::write(&scratch.store, format!("a\t2\n{filler}b\t3\n")).unwrap();
    assert_eq!(
        handler::answer(&mut follower, b"get\ta\tb\n"),
        b"a\t2\nb\t3\n#0\n"
    );
}

#[test]
fn a_removed_store_is_missing_until_the_next_write() {
    let scratch = Scratch::with("s.tsvz", "a\t1\n");
    let mut follower = scratch.open(Draft::Original).following();
    assert_eq!(handler::answer(&mut follower, b"len\n"), b"1\n#0\n");
    fs::remove_file(&scratch.store).unwrap();
    assert!(handler::answer(&mut follower, b"len\n").starts_with(b"#1\t"));
    assert_eq!(
        handler::answer(&mut follower, b"set\tb\t2\nread\n"),
        b"#0\nb\t2\n#0\n"
    );
}
