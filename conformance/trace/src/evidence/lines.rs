//! LCOV: which lines ran.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use lcov::Record;
use wireproof_report::trace::{Kind, Reference, TraceReport};

use crate::Error;
use crate::scan::read_text;
use crate::syntax::is_comment;
use crate::test_code::ends_alike;

/// For each file by the parts of its path, whether each line that holds code ran.
pub(super) type Lines = BTreeMap<Vec<String>, HashMap<usize, bool>>;

pub(super) fn read(path: &Path, text: &str, files: &mut Lines) -> Result<(), Error> {
    let mut file = Vec::new();
    // Writers differ in the other records, which say nothing about lines.
    let records = text
        .lines()
        .zip(1..)
        .filter(|(line, _)| line.starts_with("SF:") || line.starts_with("DA:"));
    for (record, number) in records {
        let invalid = |error| {
            Error::new(
                "invalid",
                format!("{}:{number}", path.display()),
                format!("not LCOV: {error}"),
            )
        };
        match record.trim_end().parse().map_err(invalid)? {
            Record::SourceFile { path } => file = parts(&path),
            Record::LineData { line, count, .. } => {
                if !files.contains_key(&file) {
                    files.insert(file.clone(), HashMap::new());
                }
                files
                    .get_mut(&file)
                    .into_iter()
                    .for_each(|lines| *lines.entry(line as usize).or_default() |= count > 0);
            }
            _ => {}
        }
    }
    Ok(())
}

fn parts(path: &Path) -> Vec<String> {
    let path = path.to_string_lossy();
    path.split(['/', '\\'])
        .filter(|it| !matches!(*it, "" | "." | ".."))
        .map(str::to_owned)
        .collect()
}

/// Tells each reference of the implementation whether its line ran, and says if any was found.
pub(super) fn attach(files: &Lines, report: &mut TraceReport) -> bool {
    let mut by_file: BTreeMap<String, Vec<&mut Reference>> = BTreeMap::new();
    for rule in &mut report.rules {
        let of_statements = rule.statements.iter_mut().flat_map(|it| &mut it.references);
        for reference in rule
            .references
            .iter_mut()
            .chain(of_statements)
            .filter(|it| it.kind == Kind::Implementation)
        {
            by_file
                .entry(reference.path.clone())
                .or_default()
                .push(reference);
        }
    }
    let (mut buffer, mut found) = (Vec::new(), by_file.is_empty());
    for (path, references) in by_file {
        let (Some(ran), Ok(Some(source))) = (
            lines_of(files, path.as_ref()),
            read_text(path.as_ref(), &mut buffer),
        ) else {
            continue;
        };
        found = true;
        let lines = Vec::from_iter(source.split(|&byte| byte == b'\n'));
        for reference in references {
            // A citation on a line of its own is about the code below it.
            let below = lines.iter().skip(reference.line - 1);
            let comments = below
                .take_while(|line| is_comment(line) || line.trim_ascii().is_empty())
                .count();
            reference.ran = (reference.line..=reference.line + comments)
                .find_map(|line| ran.get(&line).copied());
        }
    }
    found
}

/// The record of a file, which may have been made in another folder or on another machine.
fn lines_of<'a>(files: &'a Lines, path: &Path) -> Option<&'a HashMap<usize, bool>> {
    let (given, absolute) = (parts(path), parts(&path.canonicalize().ok()?));
    let alike = files
        .iter()
        .filter(|(recorded, _)| ends_alike(recorded, &absolute) || ends_alike(recorded, &given));
    let shared = |recorded: &[String]| {
        recorded
            .iter()
            .rev()
            .zip(absolute.iter().rev())
            .take_while(|(a, b)| a == b)
            .count()
    };
    // `src/lib.rs` in the record is not `other/src/lib.rs`, if the tree has both.
    let is_another = |recorded: &[String]| {
        recorded.len() < given.len() && Path::new(&recorded.join("/")).is_file()
    };
    let alike = alike.filter(|(recorded, _)| !is_another(recorded));
    alike
        .max_by_key(|(recorded, _)| (shared(recorded), std::cmp::Reverse(recorded.len())))
        .map(|(_, lines)| lines)
}
