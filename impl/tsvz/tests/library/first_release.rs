//! What commit 6552d09 left on disk when a rewrite was interrupted.

use std::fs;

use crate::support::Scratch;

const LOG: &str = "#name\n#_defaults_#\t\tx\na\t1\nb\t2\na\t3\n";
const MARKERS: &str = "#_version_#\t1\n#_strip_trailing_whites_#\ttrue\n\
    #_fill_empty_with_default_#\tfalse\n#_return_defaults_when_missing_#\ttrue\n\
    #_rotate_#\tkeep\n#_write_ack_#\tmemory\n";

fn with_guard(name: &str, content: &str, guard: &str) -> Scratch {
    let scratch = Scratch::new(name);
    let guard = format!("#__wireproof_guard__#\n{guard}");
    fs::write(scratch.path(&format!("{name}.00")), guard).unwrap();
    fs::write(&scratch.store, content).unwrap();
    scratch
}

fn interrupted_csv(content: &str) -> Scratch {
    let markers = MARKERS.replace('\t', ",");
    let guard = format!(
        "#_strip_trailing_whites_#,false\nid\n1\n2\n{markers}#_defaults_#\nid,price\n1,11\n2,a<LF>b\n"
    );
    with_guard("p.csv", content, &guard)
}

#[test]
fn a_store_with_a_leftover_guard_opens_whole() {
    // The last row was appended after the crash.
    let guard = format!("#name\n{MARKERS}#_defaults_#\t\tx\na\t3\nb\t2\nc\t4\n");
    for content in [LOG, "", "#_version_#\t1\n#_defaults_#\t\tx\na\t3\nb"] {
        let scratch = with_guard("s.tsvz", content, &guard);
        scratch.run(&["set", "d", "5"]).prints("");
        for _ in ["with the guard", "without"] {
            scratch
                .run(&["read"])
                .prints("a\t3\tx\nb\t2\tx\nc\t4\tx\nd\t5\tx\n");
            scratch.run(&["scrub"]).prints("");
            assert_eq!(scratch.names(), ["s.tsvz"]);
        }
    }
}

#[test]
fn a_loose_file_with_a_leftover_guard_opens_whole() {
    for content in ["id,price\n1,10\n2,\"a\nb\"\n1,11\n", "", "id,price\n1,1"] {
        let scratch = interrupted_csv(content);
        scratch.run(&["read"]).prints("id,price\n1,11\n2,a<LF>b\n");
        scratch.run(&["scrub"]).prints("");
        scratch.run(&["read"]).prints("id,price\n1,11\n2,a<LF>b\n");
        assert_eq!(scratch.names(), ["p.csv"]);
    }
}

#[test]
fn a_leftover_guard_does_not_override_a_newer_row() {
    let scratch = interrupted_csv("id,price\n1,99\n");
    assert_eq!(
        scratch.run(&["get", "1"]).says(1, "p.csv.00").stdout,
        "1,99\n"
    );
    scratch.run(&["scrub"]).says(1, "changed after");
}
