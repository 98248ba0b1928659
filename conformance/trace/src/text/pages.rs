//! The footers and headers of a text that was laid out in pages.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::blocks::{is_caption, pattern};

static BREAK: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)\[Page +[0-9ivx]+\] *$|\f"));
static HEADER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"^(?:RFC ?[0-9]+|Internet.Draft|INTERNET.DRAFT|draft-[^ ]+)(?:  |$)|",
        r"(?:^|  )(?:[0-9]+ )?[A-Z][a-z]{2,8},? (?:19|20)[0-9]{2}(?:  |$)"
    ))
});

/// The text with spaces in place of its page breaks, so that every word keeps its offset.
///
/// A paragraph that a break has cut in two is whole again.
pub(super) fn without_breaks(source: &str) -> String {
    let mut text = source.as_bytes().to_vec();
    let mut position = 0;
    while let Some(found) = BREAK.find_at(source, position) {
        let gap = gap(source, position, found.range());
        text[gap.clone()].fill(b' ');
        let line_ends = if goes_on(&source[position..gap.start], &source[gap.end..]) {
            1
        } else {
            2
        };
        text[gap.end.saturating_sub(line_ends).max(gap.start)..gap.end].fill(b'\n');
        position = gap.end;
    }
    String::from_utf8(text).expect("whole characters were replaced")
}

/// From the last word of one page to the first line of the next.
fn gap(source: &str, floor: usize, found: Range<usize>) -> Range<usize> {
    const MOST_HEADER_LINES: usize = 3;
    let before = &source[floor..found.start];
    let before = match &source[found.clone()] {
        "\x0c" => before,
        _ => &before[..before.rfind('\n').unwrap_or(0)],
    };
    let next_line = |from: usize| {
        let rest = &source[from..];
        let blank = &rest[..rest.len() - rest.trim_start().len()];
        from + blank.rfind(['\n', '\x0c']).map_or(0, |at| at + 1)
    };
    let mut end = next_line(found.end);
    let lines = source[end..]
        .split_inclusive('\n')
        .take_while(|line| !line.trim().is_empty());
    let lines = Vec::from_iter(lines.take(MOST_HEADER_LINES + 1));
    if lines
        .first()
        .is_some_and(|line| HEADER.is_match(line.trim()))
    {
        let count = if lines.len() > MOST_HEADER_LINES {
            1
        } else {
            lines.len()
        };
        end = next_line(end + lines[..count].iter().map(|line| line.len()).sum::<usize>());
    }
    floor + before.trim_end().len()..end
}

fn goes_on(before: &str, after: &str) -> bool {
    const FULL_LINE: usize = 50;
    let last = before.rsplit('\n').next().unwrap_or_default();
    let next = after.lines().next().unwrap_or_default();
    let is_open =
        !last.is_empty() && !last.ends_with(['.', ':', '|', '+', '}']) && !is_caption(last);
    let is_item = ["- ", "* ", "o  "]
        .iter()
        .any(|it| next.trim_start().starts_with(it));
    // At the margin of an indented text stand its headings.
    let fills_its_line =
        last.starts_with(' ') && next.starts_with(' ') && last.trim().len() > FULL_LINE;
    let is_heading = !last.starts_with(' ') && next.starts_with(' ');
    let is_cut = next.trim_start().starts_with(char::is_lowercase)
        || super::sentences::requirements(last).next().is_some() && next.starts_with(' ')
        || super::sentences::requirements(next)
            .next()
            .is_some_and(|word| next[..word.start()].trim().is_empty());
    is_open && !is_item && !is_heading && (fills_its_line || is_cut)
}
