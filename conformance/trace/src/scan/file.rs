//! The mentions in one file, each with its line and kind.

use std::ops::Range;

use wireproof_report::trace::Kind;

use super::cases::case_blocks;
use crate::syntax::{Document, Mention, Target};

pub(crate) struct Site {
    pub line: usize,
    pub kind: Kind,
    pub target: Target,
    pub document: Document,
    /// The line, or the part of a long one around the mention.
    pub text: String,
    pub case: Option<String>,
}

pub(super) fn sites(
    source: &[u8],
    mentions: Vec<Mention>,
    kind: Kind,
    tests: &[Range<usize>],
) -> Vec<Site> {
    let cases = if kind == Kind::Vector {
        case_blocks(source)
    } else {
        Vec::new()
    };
    let lists_rules = cases.iter().any(|case| case.rules.is_some());
    let (mut line, mut counted) = (1, 0);
    let mut sites = Vec::with_capacity(mentions.len());
    for Mention {
        offset,
        target,
        document,
        quoted,
    } in mentions
    {
        // Cases and generators list their rules as strings. Elsewhere a quoted tag enforces nothing.
        if quoted && !matches!(kind, Kind::Vector | Kind::Fuzz) {
            continue;
        }
        line += memchr::memchr_iter(b'\n', &source[counted..offset]).count();
        counted = offset;
        let case = cases.get(cases.partition_point(|case| case.span.end <= offset));
        let case = case.filter(|case| {
            case.rules
                .as_ref()
                .is_some_and(|list| list.contains(&offset))
        });
        let test = tests.get(tests.partition_point(|span| span.end <= offset));
        let kind = match kind {
            Kind::Implementation if test.is_some_and(|span| span.contains(&offset)) => Kind::Test,
            Kind::Vector if lists_rules && case.is_none() => Kind::Doc,
            kind => kind,
        };
        let case = case.and_then(|case| case.id.clone());
        sites.push(Site {
            line,
            kind,
            target,
            document,
            text: excerpt(source, offset),
            case,
        });
    }
    sites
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
