//! Snapshots into a new part, promotion and rotation.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};

use wireproof_tsvz::Codec;

use crate::support::Scratch;

const LOG: &str = "#name\tvalue\na\t1\nb\t2\nc\t3\nb\n";

/// The file names, with each UUID as `U`.
fn names(scratch: &Scratch) -> Vec<String> {
    let short = |name: String| {
        Vec::from_iter(
            name.split('.')
                .map(|piece| if piece.len() == 32 { "U" } else { piece }),
        )
        .join(".")
    };
    scratch.names().into_iter().map(short).collect()
}

// §17.1 §19.5 §19.9
#[test]
fn promotion_follows_the_rotate_marker() {
    let expected: [(_, &[_]); 3] = [
        ("keep", &["s.tsvz.U", "s.tsvz.gz"]),
        ("rename", &["s.tsvz.0.rotated.gz", "s.tsvz.U"]),
        ("delete", &["s.tsvz.U"]),
    ];
    for (action, files) in expected {
        let log = Codec::Gzip
            .compress(format!("{LOG}#_rotate_#\t{action}\n").as_bytes())
            .unwrap();
        let scratch = Scratch::with("s.tsvz.gz", &log);
        scratch.run(&["x-snapshot"]).prints("");
        scratch.run(&["set", "a", "4"]).prints("");
        scratch.run(&["read"]).prints("a\t4\nc\t3\n");
        assert_eq!(names(&scratch), files);
        assert!(action != "keep" || scratch.bytes() == log);
    }
}

// §17.6 §18.7 [TSVZ-REV-SNAPSHOT-MARKER]
#[test]
fn a_snapshot_part_stands_alone_and_is_as_private_as_the_store() {
    let scratch = Scratch::with("s.tsvz", LOG);
    fs::set_permissions(&scratch.store, Permissions::from_mode(0o640)).unwrap();
    scratch
        .run(&["x-snapshot", "delete", "--x-draft=revised"])
        .prints("");
    let name = &scratch.names()[0];
    assert_eq!(name.as_bytes()["s.tsvz.".len() + 12], b'7');
    assert_eq!(scratch.path(name).metadata().unwrap().mode() & 0o777, 0o640);
    let text = fs::read_to_string(scratch.path(name)).unwrap();
    assert!(
        text.starts_with("#name\tvalue\n#_snapshot_#\n#_version_#\t1\n")
            && text.ends_with("\na\t1\nc\t3\n"),
        "{text}"
    );
}

// §17.3 §19.5
#[test]
fn a_snapshot_comes_after_any_ordinal_and_overwrites_no_rotated_part() {
    let scratch = Scratch::with("s.tsvz", LOG);
    fs::write(
        scratch.path(&format!("s.tsvz.{}", "f".repeat(40))),
        "a\t5\n",
    )
    .unwrap();
    fs::write(scratch.path("s.tsvz.0.rotated"), "old").unwrap();
    scratch
        .run(&["x-snapshot", "rename"])
        .says(0, "keep their names");
    scratch.run(&["set", "a", "6"]).prints("");
    scratch.run(&["read"]).prints("a\t6\nc\t3\n");
    assert!(
        scratch
            .path(&format!("s.tsvz.1{}", "0".repeat(40)))
            .exists()
    );
    assert_eq!(fs::read(scratch.path("s.tsvz.0.rotated")).unwrap(), b"old");
}

// §17.7
#[test]
fn a_new_part_takes_the_appends() {
    let scratch = Scratch::with("s.tsvz", LOG);
    scratch.run(&["x-new-part"]).prints("");
    scratch.run(&["set", "a", "4"]).prints("");
    assert_eq!(scratch.bytes(), LOG.as_bytes());
    scratch.run(&["scrub"]).says(1, "several parts");
}
