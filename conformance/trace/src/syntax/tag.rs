//! `[TDBIN-SAFE-DEPTH]`, `[TDBIN-COL-*]`, `[TDBIN-A, TDBIN-B]` and `"TDBIN-SAFE-DEPTH"`.

use super::{Cursor, Document, Mention, Target};

/// Longer than any ID, and short enough that suggesting the nearest one stays cheap.
const LONGEST_TAG: usize = 200;
/// How far the brackets around a list of tags may be from one of them.
const LONGEST_LIST: usize = 400;

fn is_tag_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_' | b'.')
}

/// Reads the tag at `start`, and returns where to go on searching.
pub(super) fn read(text: &[u8], start: usize, found: &mut Vec<Mention>) -> usize {
    let mut cursor = Cursor { text, at: start };
    let word = cursor.eat_while(is_tag_byte);
    let wildcard = cursor.eat_any(&["*", "\\*"]);
    let (before, after) = (&text[..start], &text[cursor.at..]);
    let quoted = matches!(
        (before.last(), after.first()),
        (Some(b'"'), Some(b'"')) | (Some(b'\''), Some(b'\''))
    );
    let continues_a_word = before.last().is_some_and(|&byte| is_tag_byte(byte));
    let bracketed = || reaches(before.iter().rev(), b'[') && reaches(after.iter(), b']');
    if continues_a_word || word.len() > LONGEST_TAG || !(quoted || bracketed()) {
        return cursor.at;
    }
    let word = String::from_utf8_lossy(word);
    let id = word.trim_end_matches(['-', '.']).to_owned();
    let target = match wildcard {
        true => Target::Wildcard(id),
        // `[TDBIN-]` and `[TDBIN-...]` speak of tags in general.
        false if !id.contains('-') => return cursor.at,
        false => Target::One(id),
    };
    found.push(Mention {
        in_string: quoted,
        ..Mention::new(start, target, Document::Unnamed)
    });
    cursor.at
}

/// Whether only other IDs and list punctuation lie between a tag and its bracket.
fn reaches<'a>(bytes: impl Iterator<Item = &'a u8>, bracket: u8) -> bool {
    let in_list = |byte: u8| is_tag_byte(byte) || !byte.is_ascii() || b" ,;/&+*`\\".contains(&byte);
    bytes.take(LONGEST_LIST).find(|&&byte| !in_list(byte)) == Some(&bracket)
}
