//! A store that cannot be read whole never passes for a shorter one, and is never scrubbed away.

use std::fs;

use wireproof_tsvz::Codec;

use crate::support::Scratch;

fn with_corrupt_second_member() -> Scratch {
    let mut members =
        ["a\t1\n", "b\t2\n", "c\t3\n"].map(|line| Codec::Gzip.compress(line.as_bytes()).unwrap());
    members[1][10] = 0xFF;
    Scratch::with("s.tsvz.gz", members.concat())
}

#[test]
fn a_corrupt_member_fails_the_read_and_the_rest_is_printed() {
    let scratch = with_corrupt_second_member();
    assert_eq!(
        scratch
            .run(&["read", "-q"])
            .says(1, "s.tsvz.gz, line 2")
            .stdout,
        "a\t1\nc\t3\n"
    );
    scratch
        .run(&["read", "--x-draft=revised"])
        .prints("a\t1\nc\t3\n")
        .says(0, "corrupt");
}

#[test]
fn nothing_that_depends_on_a_failed_read_is_written() {
    let scratch = with_corrupt_second_member();
    let before = scratch.bytes();
    for args in [
        &["scrub"][..],
        &["clear"],
        &["popitem"],
        &["setdefault", "b", "9"],
        &["x-snapshot"],
    ] {
        scratch.run(args).says(1, "nothing was written");
        assert_eq!(
            (scratch.bytes(), scratch.names().len()),
            (before.clone(), 1)
        );
    }
}

#[test]
fn a_forced_scrub_saves_the_damaged_bytes_first() {
    let scratch = with_corrupt_second_member();
    let before = scratch.bytes();
    scratch.run(&["scrub", "--x-force"]).says(0, "saved");
    scratch.run(&["read"]).prints("a\t1\nc\t3\n");
    assert_eq!(fs::read(scratch.path(&scratch.names()[1])).unwrap(), before);
}

#[test]
fn scrub_keeps_bytes_that_it_could_not_read_exactly() {
    for log in [
        &b"caf\xE9\t1\n"[..],
        b"#_checksum_crc32_#\na\t1\n#_checksum_crc32_#\t00000000\n",
    ] {
        let scratch = Scratch::with("s.tsvz", log);
        scratch.run(&["scrub"]).says(1, "--x-force");
        assert_eq!(scratch.bytes(), log);
    }
}

#[test]
fn plain_text_under_a_codec_suffix_is_neither_read_nor_appended_to() {
    for codec in Codec::ALL {
        let scratch = Scratch::with(&format!("s.tsvz.{}", codec.name()), "a\t1\n");
        scratch.run(&["read"]).says(1, "corrupt");
        scratch
            .run(&["set", "b", "2"])
            .says(1, "nothing was written");
    }
}

// [TSVZ-REV-STOPPED-READ]
#[test]
fn a_write_that_no_reader_would_reach_is_refused() {
    let scratch = Scratch::with("s.tsvz", "#_on_corruption_#\tstop\n\0\n");
    scratch
        .run(&["set", "a", "1", "--x-draft=revised"])
        .says(1, "nothing was written");
}

#[test]
fn a_member_larger_than_the_buffer_is_read_whole() {
    let line = format!("key\t{}\n", "v".repeat(1 << 20));
    let scratch = Scratch::with(
        "s.tsvz.zst",
        Codec::Zstd
            .compress((line.repeat(6) + "last\t1\n").as_bytes())
            .unwrap(),
    );
    scratch.run(&["read"]).prints(&(line + "last\t1\n"));
}

#[test]
fn what_is_no_torn_record_is_neither_cut_nor_appended_to() {
    let cr_ended = b"a\t1\rb\t2\r";
    let mut files = vec![
        ("s.tsvz", cr_ended.to_vec(), "CR alone"),
        (
            "s.tsvz.gz",
            Codec::Gzip.compress(cr_ended).unwrap(),
            "CR alone",
        ),
        ("s.tsvz", b"a\t1\n\xC0\xC1".to_vec(), "not text"),
        ("s.tsvz", b"\xFF\xFEa\0\t\x001\0\n\0".to_vec(), "UTF-16"),
    ];
    for (codec, name) in Codec::ALL
        .into_iter()
        .flat_map(|codec| [(codec, "s.tsvz"), (codec, "s.csv")])
    {
        // Whatever the last bytes happen to be.
        let bytes = [codec.compress(b"a\t1\n").unwrap(), b"\n".to_vec()].concat();
        files.push((name, bytes, "compressed"));
    }
    for (name, bytes, cause) in files {
        let scratch = Scratch::with(name, &bytes);
        for args in [
            &["set", "d", "4"][..],
            &["setdefault", "d", "4"],
            &["scrub"],
        ] {
            scratch.run(args).says(1, cause);
            assert_eq!(scratch.bytes(), bytes);
        }
    }
}
