//! `wireproof trace`, statement by statement.

use serde_json::{Value, json};

use crate::support::Folder;
use crate::trace::{rows, rule, trace};

const RFC: &str = "\
Request for Comments: 9999

                                  Jars

1.  Lids

   A lid MUST fit its jar.  It is round.  A lid SHOULD NOT
   rust.  It MAY shine.

2.  Labels

   A label MUST stick.
";
const LIDS: &str = "//= https://www.rfc-editor.org/rfc/rfc9999#section-1\n";

/// A tree as Duvet's users keep it.
fn duvet_tree() -> Folder {
    let folder = Folder::new();
    folder.write(
        ".duvet/specifications/www.rfc-editor.org/rfc/rfc9999.txt",
        RFC,
    );
    folder.write(
        ".duvet/config.toml",
        "[[source]]\npattern = 'src/**/*.rs'\n",
    );
    folder
}

fn statuses(report: &Value) -> Vec<String> {
    rows(&rule(report, "§1")["statements"], &["status"])
}

#[test]
fn whole_rules_keep_their_status_and_show_their_statements() {
    let folder = duvet_tree();
    folder.write("src/a.c", "// §1 §2");
    folder.write("tests/a.c", "// §1 §2");
    let report = trace(&folder, &["--check"]);
    assert_eq!(rule(&report, "§1")["status"], "covered");
    let expected = [
        "must missing A lid MUST fit its jar.",
        "should missing A lid SHOULD NOT rust.",
        "may missing It MAY shine.",
    ];
    assert_eq!(
        rows(
            &rule(&report, "§1")["statements"],
            &["level", "status", "text"]
        ),
        expected
    );
    folder
        .run(&["trace", "--check=statements"])
        .expect(1, "statements not covered: 3")
        .expect(1, "0/3");
    for output in ["--markdown", "--csv", "--html"] {
        folder
            .run(&["trace", output, "-"])
            .expect(0, "A lid SHOULD NOT rust.");
    }
}

#[test]
fn a_quotation_speaks_for_its_own_words() {
    let folder = duvet_tree();
    let with = |code: &str| {
        folder.write("src/a.rs", code.replace('@', LIDS));
        trace(&folder, &[])
    };
    let tested = "@//= type=test\n//# A lid MUST fit its jar.\n";
    let report = with(&format!(
        "@//# A lid MUST\n//# fit its jar.\nfit();\n{tested}"
    ));
    assert_eq!(statuses(&report), ["covered", "missing", "missing"]);
    assert_eq!(rule(&report, "§1")["status"], "partial");
    assert_eq!(
        statuses(&with(&format!("@//# A lid MUST fit\n\n{tested}")))[0],
        "partial"
    );
    assert_eq!(
        statuses(&with(&format!(
            "@//# A lid MUST fit\n\n@//# its jar.\n\n{tested}"
        )))[0],
        "covered"
    );
    let report = with(
        "@//= type=implication\n//# A lid MUST fit its jar.\n\n\
         @//= type=exception\n//= reason=It is iron.\n//# A lid SHOULD NOT rust.\n\n\
         @//= type=TODO\n//= tracking-issue=7\n//# It MAY shine.\n",
    );
    assert_eq!(statuses(&report), ["covered", "waived", "missing"]);
    folder
        .run(&["trace", "--rule", "1"])
        .expect(0, "It is iron.");
}

#[test]
fn any_comment_sign_or_a_single_line_may_hold_a_quotation() {
    let folder = duvet_tree();
    folder.write(
        "src/a.py",
        "#= rfc9999.txt#section-1\n## A lid MUST fit its jar.\nx()  # §1 \"SHOULD NOT rust\"\n",
    );
    folder.write(
        "src/a.c",
        "/*\n *= https://www.rfc-editor.org/rfc/rfc9999#name-lids\n *# It MAY shine.\n */\n",
    );
    let met = rows(&rule(&trace(&folder, &[]), "§1")["statements"], &["met"]);
    assert_eq!(met, [r#"["implementation"]"#; 3]);
}

#[test]
fn exceptions_and_to_dos_may_stand_in_files_of_their_own() {
    let folder = duvet_tree();
    let target = "target = 'https://www.rfc-editor.org/rfc/rfc9999#section-1'\n";
    folder.write(
        ".duvet/exceptions/1.toml",
        format!(
            "{target}[[exception]]\nquote = '''\nA lid SHOULD NOT\nrust.\n'''\nreason = 'Iron.'\n"
        ),
    );
    folder.write(
        ".duvet/todos/1.toml",
        format!("{target}[[TODO]]\nquote = 'It MAY shine.'\n"),
    );
    let report = trace(&folder, &[]);
    assert_eq!(statuses(&report), ["missing", "waived", "missing"]);
    assert_eq!(
        rows(&rule(&report, "§1")["references"], &["kind"]),
        ["exception", "todo"]
    );
}

#[test]
fn a_quotation_that_no_longer_matches_dangles_with_the_nearest_sentence() {
    let folder = duvet_tree();
    folder.write(
        "src/a.rs",
        format!("{LIDS}//# A lid MUST NOT rust.\n\n{LIDS}//# A label MUST stick.\n"),
    );
    let report = trace(&folder, &[]);
    assert_eq!(
        rows(&report["dangling"], &["line", "nearest"]),
        ["1 A lid SHOULD NOT rust.", "4 §2: A label MUST stick."]
    );
    assert_eq!(rule(&report, "§1")["references"], json!([]));
    folder
        .run(&["trace", "--check=dangling"])
        .expect(1, "does not say \"A lid MUST NOT rust.\"");
}

#[test]
fn the_statements_are_written_as_lcov_over_the_text() {
    let folder = duvet_tree();
    folder.write(
        "src/a.rs",
        "//= rfc9999.txt#section-2\n//= type=implication\n//# A label MUST stick.\n",
    );
    folder.run(&["trace", "--lcov", "-"]).expect(
        0,
        "rfc9999.txt\nDA:7,0\nDA:8,0\nDA:12,1\nLF:3\nLH:1\nend_of_record\n",
    );
    Folder::new()
        .run(&["trace", "--lcov", "-"])
        .expect(2, "needs a text");
}

#[test]
fn a_diff_shows_a_statement_that_was_lost() {
    let folder = duvet_tree();
    folder.write("src/a.rs", format!("{LIDS}//# A lid MUST fit its jar.\n"));
    folder.run(&["trace", "--json", "old.json"]).expect(0, "");
    folder.write("src/a.rs", format!("{LIDS}//# It MAY shine.\n"));
    folder.run(&["trace", "--json", "new.json"]).expect(0, "");
    folder
        .run(&["trace", "--check", "--diff", "old.json", "new.json"])
        .expect(1, "A lid MUST fit its jar.");
}
