//! Naming the cause of a failure from its log, so that the name outlives edits elsewhere in a file.

use std::path::Path;

/// How many lines of a statement may go into its name.
const STATEMENT_LINES: usize = 8;

#[derive(Clone, Debug)]
pub struct Cause {
    /// `panic`, `timeout`, `memory`, `leak`, `sanitizer` or `crash`.
    pub kind: &'static str,
    /// Which one of that kind, in lower-case letters, digits and hyphens.
    pub name: String,
    /// The part of the log that tells of it.
    pub log: String,
}

impl Cause {
    /// Source files are looked for in `roots`.
    pub fn of(log: &str, roots: &[&Path]) -> Self {
        let lines: Vec<&str> = log.lines().collect();
        let is_report = |line: &&str| line.contains("==") && line.contains("ERROR: ");
        let report = lines.iter().position(is_report).unwrap_or(lines.len());
        let heading = lines.get(report).copied().unwrap_or_default();
        let panic = lines[..report]
            .iter()
            .rposition(|line| line.contains(" panicked at "));
        // A panic that the target caught is not why it timed out or ran out of memory.
        if let Some(panic) =
            panic.filter(|_| heading.is_empty() || heading.contains("deadly signal"))
        {
            let said = &lines[panic..report];
            let said = Vec::from_iter(
                said.iter()
                    .copied()
                    .filter(|line| !line.starts_with("note: run with")),
            );
            return Self {
                kind: "panic",
                name: panic_name(&said, roots),
                log: said.join("\n"),
            };
        }

        let summary = lines[report..]
            .iter()
            .position(|line| line.starts_with("SUMMARY: "));
        let told =
            &lines[report.saturating_sub(1)..summary.map_or(lines.len(), |n| report + n + 1)];
        let last = told.last().copied().unwrap_or_default();
        let (kind, name) = if heading.contains("libFuzzer: timeout") {
            ("timeout", "limit".to_owned())
        } else if heading.contains("out-of-memory") || heading.contains("allocation size") {
            ("memory", "limit".to_owned())
        } else if heading.contains("LeakSanitizer") {
            ("leak", "any".to_owned())
        } else if let Some((_, error)) = last.split_once("SUMMARY: AddressSanitizer: ") {
            ("sanitizer", sanitizer_name(error))
        } else {
            (
                "crash",
                slug(heading.split("libFuzzer: ").nth(1).unwrap_or("unknown")),
            )
        };
        let log =
            Vec::from_iter(told.iter().copied().filter(|line| !line.starts_with('#'))).join("\n");
        Self { kind, name, log }
    }

    pub fn is(&self, other: &Self) -> bool {
        (self.kind, &self.name) == (other.kind, &other.name)
    }
}

/// The file that panicked, and a digest of the statement. Line numbers shift, and messages hold
/// pieces of the input.
fn panic_name(said: &[&str], roots: &[&Path]) -> String {
    let place = said[0].split(" panicked at ").nth(1).unwrap_or_default();
    let mut parts = place.trim_end_matches(':').rsplitn(3, ':').skip(1);
    let line: usize = parts.next().and_then(|line| line.parse().ok()).unwrap_or(1);
    let file = Path::new(parts.next().unwrap_or(place));
    let source = roots
        .iter()
        .find_map(|root| std::fs::read_to_string(root.join(file)).ok());
    let identity: String = match source {
        Some(source) => {
            let lines = source
                .lines()
                .skip(line.saturating_sub(1))
                .take(STATEMENT_LINES);
            lines
                .flat_map(str::chars)
                .filter(|c| !c.is_whitespace())
                .take_while(|&c| c != ';')
                .collect()
        }
        None => {
            let message = said.get(1).copied().unwrap_or_default().chars();
            message
                .take_while(|c| !c.is_ascii_digit() && !":\"'".contains(*c))
                .collect()
        }
    };
    let stem = file.file_stem().unwrap_or_default().to_string_lossy();
    format!(
        "{}-{:08x}",
        slug(&stem),
        crc32fast::hash(identity.as_bytes())
    )
}

/// The error and its function, or its address where the sanitizer found no names.
fn sanitizer_name(summary: &str) -> String {
    match summary.split_once(' ') {
        // A recursion runs out of stack in any of its functions.
        Some(("stack-overflow", _)) => "stack-overflow".to_owned(),
        Some((error, place)) => {
            let place = place.rsplit(" in ").next().unwrap_or(place);
            let place = place
                .rsplit('/')
                .next()
                .unwrap_or(place)
                .split(" (BuildId")
                .next()
                .unwrap_or(place);
            format!("{}-{:08x}", slug(error), crc32fast::hash(place.as_bytes()))
        }
        None => slug(summary),
    }
}

fn slug(text: &str) -> String {
    let words = text
        .split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty());
    format!(
        "{:.48}",
        Vec::from_iter(words).join("-").to_ascii_lowercase()
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn id(log: &str, root: &Path) -> String {
        let cause = Cause::of(log, &[root]);
        format!("{}/{}", cause.kind, cause.name)
    }

    #[test]
    fn a_panic_keeps_its_name_when_its_line_moves_and_differs_from_its_neighbour() {
        let root = tempfile::tempdir().unwrap();
        let panic = |source: &str, line: usize, message: &str| {
            std::fs::write(root.path().join("lib.rs"), source).unwrap();
            let log = format!(
                "thread '<unnamed>' (7) panicked at lib.rs:{line}:5:\n{message}\n==7== ERROR: libFuzzer: deadly signal"
            );
            id(&log, root.path())
        };
        let first = panic("a.unwrap();\nb.unwrap();", 1, "bad \"x\"");
        assert!(first.starts_with("panic/lib-"), "{first}");
        assert_eq!(panic("\n\n  a.unwrap();\nc();", 3, "bad \"y\""), first);
        assert_ne!(panic("a.unwrap();\nb.unwrap();", 2, "bad \"x\""), first);
    }

    #[test]
    fn reports_of_libfuzzer_and_the_sanitizer_get_their_kinds() {
        for (log, expected) in [
            (
                "x panicked at a.rs:1:1:\ncaught\n==1== ERROR: libFuzzer: timeout after 25 seconds",
                "timeout/limit",
            ),
            (
                "==1== ERROR: libFuzzer: out-of-memory (malloc(4294967296))",
                "memory/limit",
            ),
            (
                "==1==ERROR: LeakSanitizer: detected memory leaks",
                "leak/any",
            ),
            (
                "==1== ERROR: libFuzzer: fuzz target exited",
                "crash/fuzz-target-exited",
            ),
            (
                "==1==ERROR: AddressSanitizer: stack-overflow\nSUMMARY: AddressSanitizer: stack-overflow a.rs:1 in f",
                "sanitizer/stack-overflow",
            ),
            (
                "==1==ERROR: AddressSanitizer: SEGV\nSUMMARY: AddressSanitizer: SEGV a.rs:1 in f\nMS: 1",
                "sanitizer/segv-76d32be0",
            ),
            ("", "crash/unknown"),
        ] {
            assert_eq!(id(log, Path::new("/")), expected);
        }
    }
}
