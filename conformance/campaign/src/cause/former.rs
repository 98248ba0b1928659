//! The names that baselines of version 0.1 hold. Several faults can share one, so none is written now.

use std::path::Path;

use super::slug;

/// `KIND/CAUSE`, as that version worked it out from a log. Source files are looked for in `roots`.
pub fn name(log: &str, roots: &[&Path]) -> String {
    let lines: Vec<&str> = log.lines().collect();
    let is_report = |line: &&str| line.contains("==") && line.contains("ERROR: ");
    let (before, report) = lines.split_at(lines.iter().position(is_report).unwrap_or(lines.len()));
    let heading = report.first().copied().unwrap_or_default();
    let panic = before
        .iter()
        .rposition(|line| line.contains(" panicked at "));
    let summary = report.iter().find(|line| line.starts_with("SUMMARY: "));
    if let Some(panic) = panic.filter(|_| heading.is_empty() || heading.contains("deadly signal")) {
        format!("panic/{}", panic_name(&before[panic..], roots))
    } else if heading.contains("libFuzzer: timeout") {
        "timeout/limit".to_owned()
    } else if heading.contains("out-of-memory") || heading.contains("allocation size") {
        "memory/limit".to_owned()
    } else if heading.contains("LeakSanitizer") {
        "leak/any".to_owned()
    } else if let Some(error) =
        summary.and_then(|line| line.strip_prefix("SUMMARY: AddressSanitizer: "))
    {
        format!("sanitizer/{}", sanitizer_name(error))
    } else {
        format!(
            "crash/{}",
            slug(heading.split("libFuzzer: ").nth(1).unwrap_or("unknown"))
        )
    }
}

fn panic_name(said: &[&str], roots: &[&Path]) -> String {
    let place = said[0].split(" panicked at ").nth(1).unwrap_or_default();
    let mut parts = place.trim_end_matches(':').rsplitn(3, ':').skip(1);
    let line: usize = parts.next().and_then(|line| line.parse().ok()).unwrap_or(1);
    let file = Path::new(parts.next().unwrap_or(place));
    let identity: String = match roots
        .iter()
        .find_map(|root| std::fs::read_to_string(root.join(file)).ok())
    {
        Some(source) => {
            let text = source
                .lines()
                .skip(line.saturating_sub(1))
                .take(8)
                .flat_map(str::chars);
            text.filter(|c| !c.is_whitespace())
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
    digested(
        &file.file_stem().unwrap_or_default().to_string_lossy(),
        &identity,
    )
}

fn sanitizer_name(summary: &str) -> String {
    match summary.split_once(' ') {
        Some(("stack-overflow", _)) => "stack-overflow".to_owned(),
        Some((error, place)) => {
            let place = place
                .rsplit(" in ")
                .next()
                .and_then(|place| place.rsplit('/').next());
            digested(
                error,
                place
                    .and_then(|place| place.split(" (BuildId").next())
                    .unwrap_or_default(),
            )
        }
        None => slug(summary),
    }
}

fn digested(word: &str, identity: &str) -> String {
    format!(
        "{}-{:08x}",
        slug(word),
        crc32fast::hash(identity.as_bytes())
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_names_are_those_of_version_0_1() {
        let root = tempfile::tempdir().unwrap();
        std::fs::write(root.path().join("lib.rs"), "\n  a.unwrap();\nb();").unwrap();
        for (log, expected) in [
            (
                "thread 'x' panicked at lib.rs:2:5:\nbad\n==7== ERROR: libFuzzer: deadly signal",
                "panic/lib-f514b663",
            ),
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
            assert_eq!(name(log, &[root.path()]), expected);
        }
    }
}
