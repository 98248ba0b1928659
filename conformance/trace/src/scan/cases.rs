//! The cases in a wireproof case file. A case tests the rules and statements that it lists, and no others.

use std::ops::Range;

use serde::Deserialize;
use toml::Spanned;

#[derive(Deserialize)]
struct CaseFile {
    case: Vec<Spanned<Listed>>,
}

#[derive(Deserialize)]
struct Listed {
    id: Option<String>,
    rules: Option<Spanned<serde::de::IgnoredAny>>,
    #[serde(default)]
    statements: Vec<Spanned<String>>,
    written: Option<Box<Listed>>,
}

pub(crate) struct CaseBlock {
    pub span: Range<usize>,
    /// Each list of rules, with the ID of the case that it is for: a block may also state a `written` one.
    pub lists: Vec<(Range<usize>, Option<String>)>,
    /// The statements that they name, each with that ID.
    pub statements: Vec<(Spanned<String>, Option<String>)>,
}

/// Nothing, for any other kind of file.
pub(crate) fn case_blocks(path: &str, source: &[u8]) -> Result<Vec<CaseBlock>, toml::de::Error> {
    if !path.ends_with(".toml") || memchr::memmem::find(source, b"[[case]]").is_none() {
        return Ok(Vec::new());
    }
    let file: CaseFile = toml::from_slice(source)?;
    let ends = Vec::from_iter(
        file.case
            .iter()
            .skip(1)
            .map(|case| case.span().start)
            .chain([source.len()]),
    );
    let block = |(case, end): (Spanned<Listed>, usize)| {
        let mut block = CaseBlock {
            span: case.span().start..end,
            lists: Vec::new(),
            statements: Vec::new(),
        };
        let mut case = case.into_inner();
        let written = case.written.take().map(|it| *it);
        for Listed {
            id,
            rules,
            statements,
            ..
        } in [case].into_iter().chain(written)
        {
            block.lists.extend(rules.map(|it| (it.span(), id.clone())));
            block
                .statements
                .extend(statements.into_iter().map(|it| (it, id.clone())));
        }
        block.statements.sort_by_key(|(it, _)| it.span().start);
        block
    };
    Ok(file.case.into_iter().zip(ends).map(block).collect())
}
