//! `§4.3` and `Section 4.3`, with its ranges, wildcards and lists.

use super::document::{word_before, wrap_length};
use super::{Cursor, Document, Mention, Names, Target};
use crate::id;

/// Reads the list of clauses that starts with the `§` at `start`, and returns its end.
///
/// A name before or after the list holds for all of it: `RFC 9110 §4.2 and §4.3`.
pub(super) fn read_signed(
    text: &[u8],
    start: usize,
    names: &Names,
    found: &mut Vec<Mention>,
) -> usize {
    let mut cursor = Cursor { text, at: start };
    cursor.eat("§");
    let plural = cursor.eat("§");
    cursor.eat_spaces();
    let Some(first) = number(&mut cursor) else {
        return cursor.at;
    };
    let items = list(&mut cursor, start, first, plural);
    let document = names.document(&text[..start], &text[cursor.at..]);
    let after_word = document
        .is_none()
        .then(|| word_before(&text[..start]))
        .flatten();
    let document = document.unwrap_or(Document::Unnamed);
    found.extend(items.into_iter().map(|(offset, target)| Mention {
        after_word: after_word.clone(),
        ..Mention::new(offset, target, document.clone())
    }));
    cursor.at
}

/// Reads `Section 4.3` or `Appendix A`. Anything has sections, so these need a document's name.
pub(super) fn read_spelt_out(
    text: &[u8],
    start: usize,
    names: &Names,
    found: &mut Vec<Mention>,
) -> usize {
    let mut cursor = Cursor { text, at: start };
    let is_appendix = cursor.eat_any(&["Appendix", "appendix"]);
    if !(is_appendix || cursor.eat_any(&["Section", "section"]))
        || text[..start].last().is_some_and(u8::is_ascii_alphanumeric)
    {
        return start;
    }
    let plural = cursor.eat("s");
    let spaced = cursor.eat_spaces();
    let wrapped = wrap_length(&text[cursor.at..]);
    cursor.at += wrapped;
    let letter = |cursor: &mut Cursor| {
        let (letter, next) = (cursor.peek(0), cursor.peek(1));
        cursor.at += 1;
        (is_appendix && letter.is_ascii_uppercase() && !next.is_ascii_alphanumeric())
            .then(|| format!("§{}", char::from(letter)))
    };
    let Some(first) = number(&mut cursor)
        .or_else(|| letter(&mut cursor))
        .filter(|_| spaced || wrapped > 0)
    else {
        return start;
    };
    let items = list(&mut cursor, start, first, plural);
    let Some(document) = names.document(&text[..start], &text[cursor.at..]) else {
        return start;
    };
    found.extend(
        items
            .into_iter()
            .map(|(offset, target)| Mention::new(offset, target, document.clone())),
    );
    cursor.at
}

fn list(
    cursor: &mut Cursor,
    start: usize,
    mut clause: String,
    plural: bool,
) -> Vec<(usize, Target)> {
    let mut items = Vec::new();
    let mut offset = start;
    loop {
        let target = if wildcard(cursor) {
            Target::Wildcard(clause.clone())
        } else if let Some(last) = range_end(cursor, &clause, plural) {
            Target::Range(clause.clone(), last)
        } else {
            Target::One(clause.clone())
        };
        items.push((offset, target));
        match next_item(cursor, &clause, plural) {
            Some(next) => (offset, clause) = (cursor.at - 1, next),
            None => return items,
        }
    }
}

/// Reads `4.3` or `A.1` as an ID. A full stop belongs to it only before a digit.
fn number(cursor: &mut Cursor) -> Option<String> {
    const LONGEST: usize = 60;
    let mut ahead = *cursor;
    let dot_and_digit =
        |c: &Cursor, at: usize| c.peek(at) == b'.' && c.peek(at + 1).is_ascii_digit();
    if ahead.peek(0).is_ascii_uppercase() && dot_and_digit(&ahead, 1) {
        ahead.at += 1;
    } else if ahead.eat_while(|byte| byte.is_ascii_digit()).is_empty() {
        return None;
    }
    while dot_and_digit(&ahead, 0) {
        ahead.at += 1;
        ahead.eat_while(|byte| byte.is_ascii_digit());
    }
    let digits = str::from_utf8(&cursor.text[cursor.at..ahead.at]).ok()?;
    *cursor = ahead;
    (digits.len() <= LONGEST).then(|| ["§", digits].concat())
}

fn wildcard(cursor: &mut Cursor) -> bool {
    let mut ahead = *cursor;
    // In `/* §4.3.*/` and `**§4.3.**` the star closes something after a full stop.
    let found = ahead.eat_any(&[".*", ".x"])
        && !ahead.peek(0).is_ascii_alphanumeric()
        && !matches!(ahead.peek(0), b'/' | b'*');
    if found {
        *cursor = ahead;
    }
    found
}

fn range_end(cursor: &mut Cursor, first: &str, plural: bool) -> Option<String> {
    let mut ahead = *cursor;
    let spaced = ahead.eat_spaces();
    // A spaced em dash is punctuation, not a range.
    let joins = ahead.eat_any(&["–", "−", "‑", "--", "-", "..=", "...", "..", "…"])
        || if spaced {
            ahead.eat_any(&["to ", "through "])
        } else {
            ahead.eat("—")
        };
    if !joins {
        return None;
    }
    ahead.eat_spaces();
    let signed = ahead.eat("§");
    ahead.eat_spaces();
    let mut last = number(&mut ahead)?;
    if !signed {
        match id::ancestors(first).next() {
            // `§4.3–5` is short for `§4.3–§4.5`; `§4.3 - 5 bytes` is not.
            Some(parent) if !spaced && !last.contains('.') => {
                last = format!("{parent}.{}", last.trim_start_matches('§'));
            }
            _ if spaced && !plural && !is_neighbour(&last, first) => return None,
            _ => {}
        }
        if id::compare(&last, first).is_le() {
            return None;
        }
    }
    *cursor = ahead;
    Some(last)
}

fn next_item(cursor: &mut Cursor, previous: &str, plural: bool) -> Option<String> {
    let mut ahead = *cursor;
    ahead.eat_spaces();
    let punctuated = ahead.eat_any(&[",", "/", "&", "+"]);
    ahead.eat_spaces();
    if !(ahead.eat_any(&["and ", "or "]) || punctuated) {
        return None;
    }
    ahead.eat_spaces();
    let signed = ahead.eat("§");
    ahead.eat_spaces();
    let next = number(&mut ahead)?;
    // Without its own sign, a number may be a quantity: `§4.3, 1.5 times faster`.
    let ends_the_phrase = || {
        let mut after = ahead;
        after.eat_spaces();
        after.eat_any(&["and ", "or "])
            || !(after.peek(0).is_ascii_alphabetic() || after.peek(0) == b'%')
    };
    let is_clause = signed
        || is_neighbour(&next, previous)
        || (next.contains('.') && (plural || ends_the_phrase()))
        || (plural && !previous.contains('.'));
    is_clause.then(|| {
        *cursor = ahead;
        next
    })
}

fn is_neighbour(clause: &str, other: &str) -> bool {
    clause.contains('.') && id::numbers(clause).next() == id::numbers(other).next()
}
