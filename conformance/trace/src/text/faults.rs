//! What makes a text lose a rule without anyone noticing.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;
use wireproof_report::trace::Fault;

use super::Text;
use super::blocks::{Shape, pattern};
use super::openings::Marked;
use crate::id;

static LIKE_A_CLAUSE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^[ #*_`>-]*(?:§ ?|Section )?([0-9]{1,4}(?:\.[0-9]{1,4})+)"));
static LIKE_A_TAG: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"[A-Za-z][A-Za-z0-9]*(?:[-_–][A-Za-z0-9]+)+"));

pub(crate) struct TextFault {
    pub fault: Fault,
    pub offset: usize,
    pub id: String,
    pub message: String,
}

impl Text {
    pub(super) fn find_faults(&self, marked: &[Marked]) -> Vec<TextFault> {
        let defined: HashSet<&str> = self.definitions.iter().map(|it| it.id.as_str()).collect();
        let prefixes: HashSet<&str> = defined.iter().copied().filter_map(id::prefix).collect();
        let mut faults = Vec::new();
        let mut previous: Option<&str> = None;
        for (block, opening) in marked {
            let text = &self.source[block.span.clone()];
            let mut report = |fault, offset, id: &str, message| {
                faults.push(TextFault {
                    fault,
                    offset,
                    id: id.to_owned(),
                    message,
                });
            };
            if block.shape == Shape::Code {
                if is_unclosed(text) {
                    let message = "this code fence is not closed, so no rule after it is read";
                    report(
                        Fault::UnclosedFence,
                        block.span.start,
                        "",
                        message.to_owned(),
                    );
                }
                continue;
            }
            for id in opening
                .iter()
                .flat_map(|it| &it.ids)
                .filter(|id| id::is_clause(id))
            {
                if let Some(before) = previous
                    .replace(id)
                    .filter(|it| it != id && !id::follows(id, it))
                {
                    report(
                        Fault::NumberingGap,
                        block.span.start,
                        id,
                        format!("{id} comes straight after {before}"),
                    );
                }
            }
            let mut offset = block.span.start;
            for line in text.split_inclusive('\n') {
                let is_first = offset == block.span.start;
                let meant = match previous {
                    Some(previous) => near_clause(line, previous),
                    None => near_tag(line, is_first && opening.is_none(), &prefixes),
                };
                if let Some(id) = meant.filter(|id| !defined.contains(id.as_str())) {
                    let message = format!("this line nearly opens {id}: {:.80}", line.trim());
                    report(Fault::NearOpening, offset, &id, message);
                }
                offset += line.len();
            }
        }
        faults
    }
}

fn is_unclosed(code: &str) -> bool {
    let mut lines = code
        .lines()
        .map(|line| line.trim_start_matches([' ', '\t', '>']).trim_end());
    let first = lines.next().unwrap_or_default();
    let Some(mark) = ['`', '~']
        .into_iter()
        .find(|&mark| first.starts_with([mark; 3].map(String::from).concat().as_str()))
    else {
        return false;
    };
    let fence = &first[..first.len() - first.trim_start_matches(mark).len()];
    // A fence that names a language opens the next block, and closes nothing.
    lines
        .find(|line| line.starts_with(fence))
        .is_none_or(|line| !line.trim_start_matches(mark).is_empty())
}

fn near_clause(line: &str, previous: &str) -> Option<String> {
    if !line
        .trim_start_matches([' ', '#', '*', '_', '`', '>', '-'])
        .starts_with(|c: char| c.is_ascii_digit() || "§S".contains(c))
    {
        return None;
    }
    let id = format!("§{}", &LIKE_A_CLAUSE.captures(line)?[1]);
    id::follows(&id, previous).then_some(id)
}

/// A tag with a slip in it, in a heading or alone on its line.
fn near_tag(line: &str, opens_a_block: bool, prefixes: &HashSet<&str>) -> Option<String> {
    let line = line.trim();
    let word = LIKE_A_TAG.find_iter(line).find(|word| {
        let prefix = word
            .as_str()
            .split(['-', '_', '–'])
            .next()
            .unwrap_or_default();
        prefixes.contains(prefix.to_uppercase().as_str())
    })?;
    let (before, after) = (&line[..word.start()], &line[word.end()..]);
    let is_alone =
        !before.contains(char::is_alphanumeric) && !after.contains(char::is_alphanumeric);
    let is_meant = before.trim_end().ends_with('[') || !word.as_str().contains(char::is_lowercase);
    let is_wildcard = after.starts_with("-*");
    (is_meant && !is_wildcard && (line.starts_with('#') || opens_a_block && is_alone))
        .then(|| word.as_str().to_uppercase().replace('–', "-"))
}
