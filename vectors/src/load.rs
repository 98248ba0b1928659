//! Reading case files, built in or on disk, and checking them against the catalogues.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use include_dir::{Dir, include_dir};
use memchr::memmem;
use serde::Deserialize;
use toml::Spanned;
use walkdir::WalkDir;

use crate::{Case, Catalogue, Format, LoadError, Origin, ReadBody};

/// How each table of a built-in file begins.
const HEADER: &[u8] = b"\n[[case]]\n";

static FILES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/cases");

/// The text of a case file that is built into a program.
#[derive(Clone, Debug)]
pub struct CaseFile {
    /// What errors and origins call it.
    pub path: String,
    /// Its text.
    pub text: &'static str,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Tables {
    #[serde(default)]
    case: Vec<Spanned<toml::Table>>,
}

/// The built-in case files of a format, by name.
pub fn builtin_files(format: Format) -> Vec<CaseFile> {
    let files = FILES
        .get_dir(format.name())
        .into_iter()
        .flat_map(Dir::files);
    let file = |file: &'static include_dir::File| CaseFile {
        path: format!("vectors/cases/{}", file.path().display()),
        text: file.contents_utf8().expect("a case file is UTF-8"),
    };
    files.map(file).collect()
}

impl CaseFile {
    /// The cases of these files, in order.
    pub fn cases(files: &[Self], read: ReadBody) -> Result<Vec<Case>, LoadError> {
        let mut cases = Vec::new();
        for file in files {
            cases.extend(parse_cases(&file.path, file.text, read)?);
        }
        refuse_repeated_ids(cases)
    }

    /// The cases whose text holds any of `words`. Only their tables are parsed, which is far quicker.
    pub fn cases_with(
        files: &[Self],
        words: &[&str],
        read: ReadBody,
    ) -> Result<Vec<Case>, LoadError> {
        let mut cases = Vec::new();
        for Self { path, text } in files {
            let hits = words
                .iter()
                .flat_map(|word| memmem::find_iter(text.as_bytes(), word));
            let table_of = |at: usize| memmem::rfind(&text.as_bytes()[..at], HEADER).unwrap_or(0);
            for start in BTreeSet::from_iter(hits.map(table_of)) {
                let length = memmem::find(&text.as_bytes()[start + 1..], HEADER);
                let table = &text[start..length.map_or(text.len(), |it| start + 2 + it)];
                let lines_before = memchr::memchr_iter(b'\n', &text.as_bytes()[..start]).count();
                for mut case in parse_cases(path, table, read)? {
                    case.origin
                        .iter_mut()
                        .for_each(|it| it.line += lines_before);
                    cases.push(case);
                }
            }
        }
        Ok(cases)
    }

    /// How many cases it states, found without parsing it.
    pub fn count(&self) -> usize {
        let count = |line: &[u8]| memmem::find_iter(self.text.as_bytes(), line).count();
        let written = count(b"\nwritten = ") + count(b"\nwritten.id = ");
        usize::from(self.text.starts_with("[[case]]")) + count(HEADER) + written
    }
}

/// The cases in a file, or in every `.toml` file under a folder.
pub fn load_cases(root: &Path, read: ReadBody) -> Result<Vec<Case>, LoadError> {
    let mut cases = Vec::new();
    for entry in WalkDir::new(root).follow_links(true).sort_by_file_name() {
        let entry = entry.map_err(|error| {
            let path = error.path().unwrap_or(root).display().to_string();
            let cause = error
                .io_error()
                .map_or(error.to_string(), ToString::to_string);
            LoadError::new("unreadable", &path, None, cause)
        })?;
        let is_toml = entry
            .path()
            .extension()
            .is_some_and(|extension| extension.eq_ignore_ascii_case("toml"));
        if entry.file_type().is_file() && (is_toml || entry.depth() == 0) {
            let path = entry.path().display().to_string();
            let text = std::fs::read_to_string(entry.path())
                .map_err(|error| LoadError::new("unreadable", &path, None, error))?;
            cases.extend(parse_cases(&path, &text, read)?);
        }
    }
    refuse_repeated_ids(cases)
}

/// The cases in the text of one file. `path` names it in errors and origins.
pub fn parse_cases(path: &str, text: &str, read: ReadBody) -> Result<Vec<Case>, LoadError> {
    // An editor's line endings must not change the bytes of a multi-line string.
    let text = text.replace("\r\n", "\n");
    let file: Tables =
        toml::from_str(&text).map_err(|error| LoadError::syntax(path, &text, &error))?;
    let line_ends: Vec<usize> = text.match_indices('\n').map(|(at, _)| at).collect();
    let mut cases = Vec::new();
    for table in file.case {
        let line = line_ends.partition_point(|&end| end < table.span().start) + 1;
        let id = table
            .get_ref()
            .get("id")
            .and_then(toml::Value::as_str)
            .unwrap_or("case")
            .to_owned();
        let fault = |code, message: String| {
            LoadError::new(code, path, Some(line), format!("{id}: {message}"))
        };
        let stated = Case::from_table(table.into_inner(), read);
        for mut case in stated.map_err(|message| fault("invalid", message))? {
            let catalogue = Catalogue::builtin(case.format);
            let mut rules = case.rules.iter();
            if let Some(rule) = rules.find(|rule| catalogue.rule(rule).is_none()) {
                return Err(fault("unknown-rule", format!("unknown rule {rule}")));
            }
            let mut statements = case.statements.iter();
            if let Some(id) = statements.find(|id| catalogue.statement(id).is_none()) {
                return Err(fault("unknown-rule", format!("unknown statement {id}")));
            }
            let is_unknown = |point: &&String| catalogue.open_point(point).is_none();
            if let Some(point) = case.open.as_ref().filter(is_unknown) {
                let message = format!("unknown open point {point}");
                return Err(fault("unknown-open-point", message));
            }
            case.origin = Some(Origin {
                path: path.to_owned(),
                line,
            });
            cases.push(case);
        }
    }
    Ok(cases)
}

fn refuse_repeated_ids(cases: Vec<Case>) -> Result<Vec<Case>, LoadError> {
    let mut seen = HashMap::new();
    for (id, origin) in cases
        .iter()
        .filter_map(|case| Some((&case.id, case.origin.as_ref()?)))
    {
        if let Some(first) = seen.insert(id, origin) {
            let message = format!("{id}: this ID also stands at {}:{}", first.path, first.line);
            return Err(LoadError::new(
                "repeated-id",
                &origin.path,
                Some(origin.line),
                message,
            ));
        }
    }
    Ok(cases)
}
