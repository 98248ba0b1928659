//! Whose clause a citation means, from the words around it.

use std::collections::HashMap;

/// Bodies whose documents go by a number: `RFC 9110`, `ECMA-262`.
const PUBLISHERS: &[&str] = &[
    "ansi", "bcp", "cfr", "din", "ecma", "eip", "fips", "iec", "ieee", "iso", "itu", "itu-t",
    "jep", "jsr", "nist", "pep", "posix", "rfc", "sp", "std", "uax", "uts",
];

/// Words that leave the naming to the word before them: `TSVZ spec §4.3`.
const GENERIC: &[&str] = &["spec", "specification", "standard", "draft"];

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Document {
    Unnamed,
    /// The specification with this index.
    Spec(usize),
    /// One that is not traced, by its name.
    Other(String),
}

/// The names that documents go by, in lower case.
#[derive(Clone, Default)]
pub(crate) struct Names(HashMap<String, Document>);

/// The most words that are read as a name.
const MOST_WORDS: usize = 8;

impl Names {
    /// The name added first wins.
    pub fn add(&mut self, name: &str, document: Document) {
        self.0.entry(key(name)).or_insert(document);
    }

    /// The document that the words around a citation name; `Unnamed` for `the spec`.
    pub(super) fn document(&self, before: &[u8], after: &[u8]) -> Option<Document> {
        // In `TSVZ §4 of RFC 1` and `unlike RFC 2, §4 of RFC 1` the `of` decides.
        self.named_after(after)
            .or_else(|| self.named_by(&words_before(before)))
    }

    /// The document at an address or a path.
    pub(super) fn linked(&self, address: &str) -> Document {
        let name = file_name(address);
        let stem = name
            .rsplit_once('.')
            .filter(|_| is_document_file(name))
            .map_or(name, |(stem, _)| stem);
        let path = address.trim_start_matches(['.', '/']);
        let known = [path, name, stem]
            .into_iter()
            .find_map(|it| self.0.get(&key(it)));
        // The authors' own file is called like `tsvz-spec-v1.md`.
        let known = known.or_else(|| self.0.get(&key(stem.split_once("-spec")?.0)));
        known
            .cloned()
            .unwrap_or_else(|| other(if is_publication(stem) { stem } else { name }))
    }

    /// `§4.2 of RFC 9110`.
    fn named_after(&self, after: &[u8]) -> Option<Document> {
        let mut rest = &after[..after.len().min(WINDOW)];
        let mut words = Vec::new();
        while words.len() < MOST_WORDS {
            let spaces = rest.iter().take_while(|&&byte| byte == b' ').count();
            let gap = spaces + wrap_length(&rest[spaces..]);
            let length = rest[gap..]
                .iter()
                .take_while(|byte| !b" \r\n,;:)]".contains(byte))
                .count();
            if gap == 0 || length == 0 || words.is_empty() && &rest[gap..gap + length] != b"of" {
                break;
            }
            let word = &rest[gap..gap + length];
            words.push(bare(word.strip_suffix(b".").unwrap_or(word)));
            rest = if word.ends_with(b".") {
                b""
            } else {
                &rest[gap + length..]
            };
        }
        let name = words.get(1..)?;
        let name = name.strip_prefix(&["the"]).unwrap_or(name);
        let first = *name.first()?;
        // A name runs on while its words have capitals or digits, and may end in `spec`.
        let is_proper =
            |word: &&&str| word.starts_with(|c: char| c.is_uppercase() || c.is_numeric());
        let longest = name
            .len()
            .min(name.iter().take_while(is_proper).count().max(1) + 1);
        let named = (1..=longest).find_map(|count| {
            let nearest_first = name[..count].iter().rev().copied().chain(["the"]);
            self.named_by(&Vec::from_iter(nearest_first))
        });
        let is_name = first.starts_with(char::is_uppercase) && !is_among(first, GENERIC);
        named.or_else(|| is_name.then(|| other(first)))
    }

    /// The document that `words`, nearest first, name.
    fn named_by(&self, words: &[&str]) -> Option<Document> {
        let (&word, earlier) = words.split_first()?;
        let previous = earlier.first().copied().unwrap_or_default();
        let mut name = String::new();
        let known = words.iter().filter_map(|word| {
            name = format!("{word} {name}");
            self.0.get(&key(name.trim_end()))
        });
        if let Some(known) = known.last() {
            return Some(known.clone());
        }
        if is_publication(file_name(word)) || is_document_file(word) {
            return Some(self.linked(word));
        }
        if is_edition(word) {
            // A number names a document only with a name: `RFC 9110`, `Unicode 15.0`, but not `step 3`.
            let is_version = previous.starts_with(char::is_uppercase) && word.contains('.');
            let is_numbered = is_among(file_name(previous), PUBLISHERS) || is_version;
            return self
                .named_by(earlier)
                .or_else(|| is_numbered.then(|| other(&format!("{previous} {word}"))));
        }
        if !is_among(word, GENERIC) {
            return None;
        }
        // In mid-sentence a capital marks a name: `the Avro spec`, but not `Apply spec`.
        let in_mid_sentence = earlier
            .get(1)
            .is_some_and(|it| it.ends_with(char::is_alphabetic));
        let is_name = previous.starts_with(char::is_uppercase) && in_mid_sentence;
        self.named_by(earlier).or_else(|| {
            Some(if is_name {
                other(previous)
            } else {
                Document::Unnamed
            })
        })
    }
}

/// `rfc9000` for `RFC 9000` and `RFC-9000`.
fn key(name: &str) -> String {
    let name = name.to_lowercase();
    let number = name
        .strip_prefix("rfc")
        .map(|rest| rest.trim_start_matches([' ', '-', '0']));
    match number.filter(|it| it.starts_with(|c: char| c.is_ascii_digit())) {
        Some(number) => format!("rfc{number}"),
        None => name,
    }
}

/// An RFC is listed under one name however it is written.
fn other(name: &str) -> Document {
    let key = key(name);
    let number = key
        .strip_prefix("rfc")
        .filter(|it| it.parse::<u32>().is_ok());
    Document::Other(number.map_or_else(|| name.to_owned(), |number| format!("RFC {number}")))
}

/// The length of the line end that opens `text`, with the next line's indent and comment sign.
pub(super) fn wrap_length(text: &[u8]) -> usize {
    let Some(line) = text
        .strip_prefix(b"\n")
        .or_else(|| text.strip_prefix(b"\r\n"))
    else {
        return 0;
    };
    text.len() - line.len()
        + line
            .iter()
            .take_while(|byte| b" \t/#*!;>".contains(byte))
            .count()
}

/// How many bytes on either side of a reference can hold a name.
const WINDOW: usize = 100;

/// The word straight before a citation, in lower case.
pub(super) fn word_before(before: &[u8]) -> Option<String> {
    words_before(before).first().map(|word| word.to_lowercase())
}

/// The words that lead up to a citation within its phrase, nearest first.
fn words_before(before: &[u8]) -> Vec<&str> {
    let window = &before[before.len().saturating_sub(WINDOW)..];
    let mut lines = window.rsplit(|&byte| byte == b'\n');
    let mut line = lines.next().unwrap_or_default();
    let leader = line.trim_ascii();
    let wrapped = leader.iter().all(|byte| b"/#*!;->".contains(byte)) && leader != b"-";
    if wrapped {
        let previous = lines.next().unwrap_or_default().trim_ascii();
        line = if previous.starts_with(leader) {
            previous
        } else {
            b""
        };
    }
    let mut phrase = line.trim_ascii_end();
    phrase = phrase.strip_suffix("\u{a0}".as_bytes()).unwrap_or(phrase);
    let spelt_out = [b" section", b" Section"]
        .iter()
        .find_map(|word| phrase.strip_suffix(*word));
    phrase = spelt_out.unwrap_or(phrase);
    // Only an unmistakable name reaches across a line end or punctuation: `RFC 9110 (§4.2)`.
    let punctuated = phrase.last().is_some_and(|byte| b",(:[".contains(byte));
    if punctuated {
        phrase = &phrase[..phrase.len() - 1];
    }
    let mut words: Vec<&str> = Vec::new();
    for word in phrase
        .rsplit(u8::is_ascii_whitespace)
        .filter(|word| !word.is_empty())
        .take(MOST_WORDS)
    {
        let opening = word.iter().rposition(|byte| b"(\"".contains(byte));
        words.push(bare(&word[opening.map_or(0, |at| at + 1)..]));
        if opening.is_some() {
            break;
        }
    }
    let unmistakable = || match words[..] {
        [word, ..] if is_publication(word) => true,
        [number, publisher, ..] if is_edition(number) => is_among(publisher, PUBLISHERS),
        [word, ..] => !punctuated && word.bytes().all(|byte| byte.is_ascii_alphabetic()),
        [] => false,
    };
    if (punctuated || wrapped) && !unmistakable() {
        words.clear();
    }
    words
}

/// A word without the markup and comment signs around it.
fn bare(word: &[u8]) -> &str {
    let word = str::from_utf8(word).unwrap_or_default();
    word.trim_start_matches(|c: char| !c.is_alphanumeric())
        .trim_end_matches([']', '`', '*', '_'])
        .trim_end_matches("'s")
}

pub(super) fn file_name(word: &str) -> &str {
    word.trim_end_matches('/')
        .rsplit('/')
        .next()
        .unwrap_or(word)
}

fn is_among(word: &str, list: &[&str]) -> bool {
    list.iter().any(|known| known.eq_ignore_ascii_case(word))
}

/// `9110`, `v1`, `8601:2004`.
fn is_edition(word: &str) -> bool {
    let digits = word.strip_prefix('v').unwrap_or(word);
    digits.starts_with(|c: char| c.is_ascii_digit())
        && digits.ends_with(|c: char| c.is_ascii_alphanumeric())
}

/// `RFC9110`, `ECMA-262`, `POSIX.1-2017`, `draft-ietf-quic-http`.
pub(crate) fn is_publication(word: &str) -> bool {
    let numbered = word
        .find(|c: char| c.is_ascii_digit())
        .map(|at| word[..at].trim_end_matches(['-', '#', '.']));
    let ends_the_sentence = word.ends_with(['.', ';', ',', ')']);
    !ends_the_sentence
        && (numbered.is_some_and(|name| is_among(name, PUBLISHERS)) || word.starts_with("draft-"))
}

fn is_document_file(word: &str) -> bool {
    word.rsplit_once('.').is_some_and(|(_, extension)| {
        is_among(extension, &["md", "txt", "pdf", "rst", "adoc", "html"])
    })
}
