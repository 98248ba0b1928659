//! Names that share files: a store and its compressed twin, and links.

use std::fs;
use std::os::unix::fs::symlink;

use wireproof_tsvz::Codec;

use crate::support::Scratch;

fn add_twin(scratch: &Scratch) {
    let backup = Codec::Gzip.compress(b"a\told\n").unwrap();
    fs::write(scratch.path("s.tsvz.gz"), backup).unwrap();
}

#[test]
fn twins_get_no_numbered_part() {
    let mut scratch = Scratch::with("s.tsvz", "a\t1\na\tnew\n");
    add_twin(&scratch);
    scratch.run(&["x-snapshot"]).says(1, "s.tsvz.gz too");
    scratch.run(&["x-new-part"]).says(1, "s.tsvz.gz too");
    scratch.run(&["scrub"]).prints("");
    scratch.name("s.tsvz.gz").run(&["clear"]).prints("");
    scratch.name("s.tsvz").run(&["read"]).prints("a\tnew\n");
}

// §17.1
#[test]
fn a_shared_part_is_read_and_not_written() {
    let mut scratch = Scratch::with("s.tsvz", "a\t1\n");
    fs::write(scratch.path("s.tsvz.1"), "b\t2\n").unwrap();
    scratch
        .name("s.tsvz.gz")
        .run(&["clear"])
        .says(1, "another name");
    add_twin(&scratch);
    scratch.run(&["read"]).prints("a\told\nb\t2\n");
    for name in ["s.tsvz", "s.tsvz.gz"] {
        scratch
            .name(name)
            .run(&["set", "c", "3"])
            .says(1, "another name");
    }
    // What is left is a store whose part 0 has been compressed.
    fs::remove_file(scratch.path("s.tsvz")).unwrap();
    scratch.name("s.tsvz").run(&["set", "c", "3"]).prints("");
    scratch.run(&["read"]).prints("a\told\nb\t2\nc\t3\n");
}

#[test]
fn a_link_names_the_whole_store_even_once_part_0_has_gone() {
    let (real, link) = (
        Scratch::with("real.tsvz", "a\t1\n"),
        Scratch::new("link.tsvz"),
    );
    symlink(&real.store, link.path("between")).unwrap();
    symlink("between", &link.store).unwrap();
    for (number, operation) in [&["x-new-part"][..], &["x-snapshot", "delete"]]
        .iter()
        .enumerate()
    {
        link.run(operation).prints("");
        real.run(&["set", "a", "2"]).prints("");
        link.run(&["get", "a"]).prints("a\t2\n");
        link.run(&["set", "a", &number.to_string()]).prints("");
        real.run(&["read"]).prints(&format!("a\t{number}\n"));
    }
    assert_eq!(link.names(), ["between", "link.tsvz"]);
}

#[test]
fn a_link_keeps_its_own_parts_unless_its_target_has_others() {
    let mut scratch = Scratch::with("real.tsvz", "a\t1\n");
    symlink("real.tsvz", scratch.path("link.tsvz")).unwrap();
    fs::write(scratch.path("link.tsvz.1"), "a\t2\n").unwrap();
    scratch.name("link.tsvz").run(&["read"]).prints("a\t2\n");
    fs::write(scratch.path("real.tsvz.1"), "a\t3\n").unwrap();
    scratch.run(&["read"]).says(1, "links to");
    scratch.run(&["set", "a", "4"]).says(1, "links to");
}

// §17.5
#[test]
fn a_link_to_one_part_is_not_rewritten() {
    let mut scratch = Scratch::with("s.tsvz.1", "a\n");
    symlink("s.tsvz.1", scratch.path("current.tsvz")).unwrap();
    scratch
        .name("current.tsvz")
        .run(&["scrub"])
        .says(1, "only one part");
}

#[test]
fn a_file_with_two_names_gets_no_second_part() {
    let scratch = Scratch::with("s.tsvz", "a\t1\n");
    fs::hard_link(&scratch.store, scratch.path("other.tsvz")).unwrap();
    scratch.run(&["x-new-part"]).says(1, "another name");
    scratch.run(&["x-new-part", "--x-force"]).prints("");
}
