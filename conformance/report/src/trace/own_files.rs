//! Knows wireproof's own files when a scan meets them.

use super::{lcov, tables};

/// Whether a file is a report, anyone's JUnit XML, a catalogue or an export's index. These name rules and test none.
pub fn is_our_output(file: &[u8]) -> bool {
    let head = &file[..file.len().min(1024)];
    let has = |mark: &str| memchr::memmem::find(head, mark.as_bytes()).is_some();
    match head.first() {
        Some(b'{') => {
            let fields = [
                "subjects", "subject", "specs", "targets", "gained", "formats", "cases",
            ];
            let has_field = |name: &str| has(&format!("\"{name}\""));
            let is_report = has_field("format_version") && fields.into_iter().any(has_field);
            // A search's report may have a long table of rules before its version.
            is_report
                || ["seed", "executions", "rules"].into_iter().all(has_field)
                || ["title", "version", "rule", "section"]
                    .into_iter()
                    .all(has_field)
        }
        Some(b'<') => {
            has("content=\"wireproof\"")
                || has("name=\"wireproof\"")
                || has("<testsuite")
                || head.starts_with(b"<!-- wireproof ")
        }
        Some(b'/') | None => false,
        _ => {
            head.starts_with(b"# wireproof digests")
                || head.starts_with(lcov::START.as_bytes())
                || head.starts_with(tables::CSV_START.as_bytes())
                || (has("\n[[rule]]") && has("title = "))
        }
    }
}
