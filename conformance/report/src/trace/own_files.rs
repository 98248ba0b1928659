//! Knows wireproof's own files when a scan meets them.

use super::tables;

/// Whether a file is a report or a catalogue. These name every rule, and are evidence of none.
pub fn is_our_output(file: &[u8]) -> bool {
    let head = &file[..file.len().min(1024)];
    let has = |mark: &str| memchr::memmem::find(head, mark.as_bytes()).is_some();
    match head.first() {
        Some(b'{') => {
            has("\"format_version\"")
                && [
                    "\"subjects\"",
                    "\"specs\"",
                    "\"targets\"",
                    "\"gained\"",
                    "\"formats\"",
                ]
                .into_iter()
                .any(has)
        }
        Some(b'<') => {
            has("content=\"wireproof\"")
                || has("name=\"wireproof\"")
                || head.starts_with(b"<!-- wireproof ")
        }
        Some(b'/') | None => false,
        _ => {
            head.starts_with(b"# wireproof digests")
                || head.starts_with(tables::CSV_START.as_bytes())
                || (has("\n[[rule]]") && has("title = "))
        }
    }
}
