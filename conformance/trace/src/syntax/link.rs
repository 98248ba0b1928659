//! Links to a part of a document: `…/rfc9000#section-7.2`, `jar.md#the-lid`, `RFC9002#6.2`.

use super::{Cursor, Document, Mention, Names, Target, is_publication};

/// Longer than the address of any specification.
const LONGEST: usize = 300;

pub(super) fn may_be_fragment(text: &[u8], at: usize) -> bool {
    text[..at]
        .last()
        .is_some_and(|&byte| byte.is_ascii_alphanumeric() || byte == b'/')
        && text.get(at + 1).is_some_and(u8::is_ascii_alphanumeric)
}

/// Reads the link whose `#` is at `start`, and returns its end.
pub(super) fn read(text: &[u8], start: usize, names: &Names, found: &mut Vec<Mention>) -> usize {
    let in_address = |byte: &&u8| byte.is_ascii_alphanumeric() || b"-._/:~%".contains(byte);
    let length = text[..start]
        .iter()
        .rev()
        .take(LONGEST)
        .take_while(in_address)
        .count();
    let mut cursor = Cursor {
        text,
        at: start + 1,
    };
    let fragment = cursor.eat_while(|byte| byte.is_ascii_alphanumeric() || b"-._".contains(&byte));
    let [address, fragment] = [&text[start - length..start], fragment].map(String::from_utf8_lossy);
    let fragment = fragment.trim_end_matches(['.', '-', '_']);
    let document = names.linked(&address);
    let is_citation = match &document {
        Document::Other(name) => is_publication(name) || fragment.starts_with("section-"),
        // `jar#12` is an issue, and `Jar#open` a method.
        _ => {
            address.contains(['.', '/']) && !address.ends_with(".git") && is_a_text(&address)
                || is_publication(&address)
        }
    };
    if !is_citation || fragment.len() > LONGEST {
        return start;
    }
    found.push(Mention::new(start, target(fragment), document));
    cursor.at
}

/// Whether an address leads to a text, and not to the repository that bears its name.
fn is_a_text(address: &str) -> bool {
    let name = super::document::file_name(address);
    name.contains('.') || is_publication(name)
}

pub(super) fn target(fragment: &str) -> Target {
    let prefixed = ["section-", "appendix-"]
        .iter()
        .find_map(|it| fragment.strip_prefix(it));
    // After a clause's number, an RFC's page counts paragraphs: `#section-18.2-4.1`.
    let number = prefixed.map_or(fragment, |rest| rest.split('-').next().unwrap_or(rest));
    let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    let mut parts = number.split('.');
    let is_clause = parts.next().is_some_and(|first| {
        is_digits(first) || first.len() == 1 && first.starts_with(char::is_alphabetic)
    }) && parts.all(is_digits);
    match is_clause {
        true => Target::One(format!("§{}", number.to_uppercase())),
        false => Target::Anchor(fragment.to_owned()),
    }
}
