//! The crash and race campaign, on the reference and on tools with a planted fault.

use crate::support::{Folder, Ran, WIREPROOF};

const ONE_ROUND_EACH: [&str; 8] = [
    "stress",
    "tsvz",
    "--kills",
    "1",
    "--seed",
    "1",
    "--timeout",
    "60",
];

/// Stresses the reference behind a script that runs `fault` first.
fn stress_with(fault: &str, options: &[&str]) -> Ran {
    let folder = Folder::new();
    folder.write(
        "tool.sh",
        format!("reference=$1; shift\n{fault}\nexec \"$reference\" tsvz \"$@\""),
    );
    folder.run(
        &[
            &ONE_ROUND_EACH,
            options,
            &["--", "sh", "tool.sh", WIREPROOF],
        ]
        .concat(),
    )
}

#[test]
fn the_reference_loses_nothing() {
    Folder::new()
        .run(&ONE_ROUND_EACH)
        .expect(0, "PASS: 10 passed, 0 failed\n");
}

#[test]
fn a_write_that_is_only_acknowledged_is_found() {
    stress_with(
        r#"case $1 in set) [ ! -e "$2" ] || exit 0 ;; serve) exit 1 ;; esac"#,
        &[],
    )
    .expect(1, "FAIL tsvz/stress/alone/nothing-lost")
    .expect(1, "WARN tsvz/stress/racing/nothing-lost")
    .expect(1, "4: needs a handler");
}

#[test]
fn a_handler_that_forgets_on_restart_is_found() {
    stress_with(
        r#"[ "$1" != serve ] || printf 'ghost\t1\n' > "$2""#,
        &["--clients", "2"],
    )
    .expect(1, "FAIL tsvz/stress/handler/nothing-lost")
    .expect(1, "FAIL tsvz/stress/handler/nothing-invented");
}
