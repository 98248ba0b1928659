//! Reading case files, built in or on disk, and checking them against the catalogues.

use std::collections::HashMap;
use std::path::Path;

use include_dir::{Dir, include_dir};
use serde::Deserialize;
use toml::Spanned;
use walkdir::WalkDir;

use crate::{Case, Catalogue, Format, LoadError, Origin};

static FILES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/cases");

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct CaseFile {
    #[serde(default)]
    case: Vec<Spanned<toml::Table>>,
}

/// The built-in cases of a format, in the order of their files.
pub fn builtin_cases(format: Format) -> Result<Vec<Case>, LoadError> {
    let mut cases = Vec::new();
    for file in FILES
        .get_dir(format.name())
        .into_iter()
        .flat_map(Dir::files)
    {
        let path = format!("vectors/cases/{}", file.path().display());
        cases.extend(parse_cases(
            &path,
            &String::from_utf8_lossy(file.contents()),
        )?);
    }
    refuse_repeated_ids(cases)
}

/// The cases in a file, or in every `.toml` file under a folder.
pub fn load_cases(root: &Path) -> Result<Vec<Case>, LoadError> {
    let mut cases = Vec::new();
    for entry in WalkDir::new(root).follow_links(true).sort_by_file_name() {
        let entry = entry.map_err(|error| {
            LoadError::new("unreadable", &root.display().to_string(), None, error)
        })?;
        let is_toml = entry
            .path()
            .extension()
            .is_some_and(|extension| extension.eq_ignore_ascii_case("toml"));
        if entry.file_type().is_file() && (is_toml || entry.depth() == 0) {
            let path = entry.path().display().to_string();
            let text = std::fs::read_to_string(entry.path())
                .map_err(|error| LoadError::new("unreadable", &path, None, error))?;
            cases.extend(parse_cases(&path, &text)?);
        }
    }
    refuse_repeated_ids(cases)
}

/// The cases in the text of one file. `path` names it in errors and origins.
pub fn parse_cases(path: &str, text: &str) -> Result<Vec<Case>, LoadError> {
    // An editor's line endings must not change the bytes of a multi-line string.
    let text = text.replace("\r\n", "\n");
    let file: CaseFile =
        toml::from_str(&text).map_err(|error| LoadError::syntax(path, &text, &error))?;
    let line_ends: Vec<usize> = text.match_indices('\n').map(|(at, _)| at).collect();
    let read = |table: Spanned<toml::Table>| {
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
        let mut case =
            Case::from_table(table.into_inner()).map_err(|message| fault("invalid", message))?;
        let catalogue = Catalogue::builtin(case.format);
        if let Some(rule) = case
            .rules
            .iter()
            .find(|rule| catalogue.rule(rule).is_none())
        {
            return Err(fault("unknown-rule", format!("unknown rule {rule}")));
        }
        if let Some(point) = case
            .open
            .as_ref()
            .filter(|point| catalogue.open_point(point).is_none())
        {
            return Err(fault(
                "unknown-open-point",
                format!("unknown open point {point}"),
            ));
        }
        case.origin = Some(Origin {
            path: path.to_owned(),
            line,
        });
        Ok(case)
    };
    file.case.into_iter().map(read).collect()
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
