//! The citations in one file, each with its line and kind.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::bytes::Regex;
use wireproof_report::trace::{CaseOutcome, Kind, Reference};

use super::cases::CaseBlock;
use crate::syntax::{Document, Mention, Quotation, Target, is_comment};

static TODO: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?-u)\b(?:TODO|FIXME)\b|(?i:\b(?:todo|fixme)[:(!]|@todo\b)|\bunimplemented!";
    Regex::new(pattern).expect("the pattern is fixed and valid")
});
static NUMBERED_HEADING: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m)^#+ +(?:§ ?)?([0-9]+(?:\.[0-9]+)*)").expect("the pattern is fixed and valid")
});

pub(crate) struct Citation {
    pub offset: usize,
    pub line: usize,
    pub kind: Kind,
    pub target: Target,
    pub document: Document,
    pub after_word: Option<String>,
    pub quotation: Option<Box<Quotation>>,
    /// The line, or the part of a long one around the mention.
    pub text: String,
    pub case: Option<String>,
    /// The statement that its case names, as `RULE/name`.
    pub statement: Option<String>,
    /// The tests that it belongs to, each by the names of its groups and its own.
    pub tests: Vec<Vec<String>>,
    pub ignored: bool,
    pub results: Vec<CaseOutcome>,
}

impl Citation {
    /// Whether it counts as implementation only for lack of a sign that it is a test.
    pub fn may_be_a_test(&self) -> bool {
        self.kind == Kind::Implementation
            && self.quotation.as_ref().is_none_or(|it| it.kind.is_none())
    }

    pub fn reference(&self, path: &str) -> Reference {
        Reference {
            case: self.case.clone(),
            reason: self.quotation.as_ref().and_then(|it| it.reason.clone()),
            ignored: self.ignored,
            results: self.results.clone(),
            ..Reference::new(path.to_owned(), self.line, self.kind, self.text.clone())
        }
    }
}

/// `kind` is the file's. In prose a quotation is an example, whatever kind it gives itself.
pub(crate) fn citations(
    source: &[u8],
    mut mentions: Vec<Mention>,
    kind: Kind,
    cases: &[CaseBlock],
) -> Vec<Citation> {
    let named = Vec::from_iter(cases.iter().flat_map(|case| &case.statements));
    let statement_at = |offset: usize| {
        let next = named.get(named.partition_point(|(it, _)| it.span().end <= offset));
        next.filter(|(it, _)| it.span().contains(&offset))
    };
    mentions.retain(|mention| statement_at(mention.offset).is_none());
    mentions.extend(named.iter().map(|(it, _)| {
        let rule = it.get_ref().split('/').next().unwrap_or_default();
        Mention::new(
            it.span().start,
            Target::One(rule.to_owned()),
            Document::Unnamed,
        )
    }));
    mentions.sort_by_key(|mention| mention.offset);
    // Cases and generators list their rules as strings. Elsewhere a tag in a string enforces nothing.
    mentions.retain(|mention| !mention.in_string || matches!(kind, Kind::Vector | Kind::Fuzz));

    let lists_rules = cases.iter().any(|case| !case.lists.is_empty());
    let (mut line, mut counted) = (1, 0);
    let citation = |Mention {
                        offset,
                        target,
                        document,
                        after_word,
                        quotation,
                        ..
                    }| {
        line += memchr::memchr_iter(b'\n', &source[counted..offset]).count();
        counted = offset;
        let statement = statement_at(offset);
        let case = cases.get(cases.partition_point(|case| case.span.end <= offset));
        let list = case.and_then(|case| case.lists.iter().find(|(list, _)| list.contains(&offset)));
        let case = statement.map(|(_, id)| id).or(list.map(|(_, id)| id));
        let text = excerpt(source, offset);
        let block = quotation.as_ref().filter(|it| !it.is_inline);
        let kind = match (kind, block) {
            (Kind::Doc, _) => Kind::Doc,
            (_, Some(block)) if block.unknown.is_some() || block.states.is_some() => Kind::Doc,
            (_, Some(block)) => block.kind.unwrap_or(kind),
            (Kind::Vector, _) if lists_rules && case.is_none() => Kind::Doc,
            _ if case.is_none() && is_todo(source, offset, &text) => Kind::Todo,
            _ => kind,
        };
        Citation {
            offset,
            line,
            kind,
            target,
            document,
            after_word,
            quotation,
            text,
            case: case.cloned().flatten(),
            statement: statement.map(|(it, _)| it.get_ref().clone()),
            tests: Vec::new(),
            ignored: false,
            results: Vec::new(),
        }
    };
    mentions.into_iter().map(citation).collect()
}

/// Whether a citation's line is a to-do, or goes on with a sentence that is.
fn is_todo(source: &[u8], offset: usize, line: &str) -> bool {
    const REACH: usize = 500;
    let above = source[offset.saturating_sub(REACH)..offset]
        .rsplit(|&byte| byte == b'\n')
        .skip(1);
    let runs_on = |line: &&[u8]| {
        is_comment(line)
            && line.iter().any(u8::is_ascii_alphanumeric)
            && !line.trim_ascii_end().ends_with(b".")
    };
    TODO.is_match(line.as_bytes())
        || is_comment(line.as_bytes()) && above.take_while(runs_on).any(|line| TODO.is_match(line))
}

/// The numbers of a Markdown file's own sections.
pub(super) fn own_clauses(source: &[u8]) -> HashSet<String> {
    let numbers = NUMBERED_HEADING.captures_iter(source);
    numbers
        .map(|it| format!("§{}", String::from_utf8_lossy(&it[1])))
        .collect()
}

pub(crate) fn excerpt(source: &[u8], offset: usize) -> String {
    const REACH: usize = 120;
    let before = &source[offset.saturating_sub(REACH)..offset];
    let after = &source[offset..source.len().min(offset + REACH)];
    let start = offset - before.len() + memchr::memrchr(b'\n', before).map_or(0, |at| at + 1);
    let end = offset + memchr::memchr(b'\n', after).unwrap_or(after.len());
    String::from_utf8_lossy(source[start..end].trim_ascii())
        .trim_matches('\u{fffd}')
        .to_owned()
}
