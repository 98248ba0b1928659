//! With no draft named, a rewrite keeps what a reader of either draft sees.

use proptest::prelude::*;

use crate::support::{Scratch, seeded};

/// The rows and the defaults under each draft.
fn readings(scratch: &Scratch) -> [[String; 2]; 2] {
    ["original", "revised"].map(|draft| {
        [&["read"][..], &["get", "missing"]]
            .map(|args| scratch.run(&[args, &["--x-draft", draft]].concat()).stdout)
    })
}

#[test]
fn tokens_and_markers_of_the_revised_draft_stay_as_they_are_spelt() {
    let markers = "#_on_corruption_#\tstop\n#_member_size_#\t9\n#_defaults_#\t\t<NUL>\n";
    let rows = "k<CR>\ta<CR>b<lt>CR>\r\r\n";
    let scratch = Scratch::with("s.tsvz", format!("{markers}k<CR>\t1\n{rows}"));
    scratch.run(&["read"]).says(0, "--x-draft revised");
    scratch.run(&["scrub"]).prints("");
    assert_eq!(
        scratch.bytes(),
        format!("#_version_#\t1\n{markers}{rows}").as_bytes()
    );
    scratch.run(&["clear"]).prints("");
    assert_eq!(
        scratch.bytes(),
        format!("#_version_#\t1\n{markers}").as_bytes()
    );
    scratch.run(&["scrub", "--x-draft=original"]).prints("");
    assert_eq!(
        scratch.bytes(),
        b"#_version_#\t1\n#_defaults_#\t\t<lt>NUL>\n"
    );
}

#[test]
fn a_rewrite_is_refused_where_other_readers_would_lose_something() {
    for log in [
        "k<CR>\t1\nk<lt>CR>\t2\n",
        "k<CR>\t1\nk\r\r\n",
        "k\t1\nx\t\0k\n",
        "#_version_#\t2\nk\t<new>\n",
        "#_version_#\t2\n#_new_#\n",
    ] {
        let scratch = Scratch::with("s.tsvz", log);
        scratch.run(&["scrub"]).says(1, "--x-draft");
        scratch.run(&["x-snapshot"]).says(1, "--x-draft");
        assert_eq!((scratch.bytes(), scratch.names().len()), (log.into(), 1));
        scratch.run(&["scrub", "--x-draft=original"]).prints("");
    }
}

#[test]
fn clearing_several_parts_deletes_each_key_for_both_drafts() {
    let scratch = Scratch::with("s.tsvz", "k<CR>\t1\nk<lt>CR>\t2\n");
    scratch.run(&["x-new-part"]).prints("");
    scratch.run(&["clear"]).prints("");
    assert_eq!(readings(&scratch).map(|[rows, _]| rows), ["", ""]);
}

proptest! {
    #![proptest_config(seeded(200))]

    // §19.4
    #[test]
    fn both_drafts_read_a_rewritten_store_as_before(
        name in prop::sample::select(&["s.tsvz", "s.tsvz.gz", "s.tsv"]),
        operation in prop::sample::select(vec![&["scrub"][..], &["x-snapshot"], &["x-snapshot", "delete"]]),
        pieces in prop::collection::vec(prop::sample::select(&[
            "a", "b", "\t", "\t", "\t", "\n", "\na\t", "\nb\t", "<CR>", "<lt>CR>", "<NUL>", "\r", "\0", " ",
            "\n#_defaults_#\t\t", "\n#_fill_empty_with_default_#\ton\n",
        ]), 0..20),
    ) {
        let mut log = (pieces.concat() + "\n").into_bytes();
        if name.ends_with("gz") {
            log = wireproof_tsvz::Codec::Gzip.compress(&log).unwrap();
        }
        let scratch = Scratch::with(name, log);
        let before = readings(&scratch);
        scratch.run(operation);
        prop_assert_eq!(readings(&scratch), before);
    }
}
