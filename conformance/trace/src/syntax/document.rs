//! Whose clause a `§` is, from the words around it.

/// Bodies whose documents go by a number: `RFC 9110`, `ECMA-262`.
const PUBLISHERS: &[&str] = &[
    "ansi", "bcp", "cfr", "din", "ecma", "eip", "fips", "iec", "ieee", "iso", "itu", "itu-t",
    "jep", "jsr", "nist", "pep", "rfc", "sp", "std", "uax", "uts",
];

/// Words that name some other document when they stand before a `§`.
const OTHER_DOCUMENTS: &[&str] = &[
    "abnf",
    "book",
    "cbor",
    "commonmark",
    "design",
    "ecmascript",
    "gdpr",
    "gpl",
    "guide",
    "handbook",
    "html",
    "http",
    "jls",
    "json",
    "licence",
    "license",
    "manual",
    "paper",
    "plan",
    "posix",
    "proposal",
    "protobuf",
    "quic",
    "readme",
    "research",
    "revised",
    "roadmap",
    "thesis",
    "tls",
    "toml",
    "unicode",
    "whatwg",
    "whitepaper",
    "xml",
    "yaml",
];

/// Words that leave the naming to the word before them: `TSVZ spec §4.3`.
const GENERIC: &[&str] = &[
    "spec",
    "specification",
    "standard",
    "draft",
    "doc",
    "document",
    "notes",
];

/// Words that may open a sentence before a generic one without naming anything.
const OPENERS: &[&str] = &[
    "the",
    "this",
    "our",
    "see",
    "per",
    "in",
    "from",
    "by",
    "cf",
    "implements",
    "enforces",
    "follows",
    "tests",
    "checks",
    "covers",
    "original",
    "todo",
    "note",
    "format",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Document {
    Unnamed,
    /// The specification with this index.
    Spec(usize),
    Foreign,
}

/// The names that documents go by.
#[derive(Clone, Default)]
pub(crate) struct Names(Vec<(Vec<String>, Document)>);

impl Names {
    /// The name added first wins.
    pub fn add(&mut self, name: &str, document: Document) {
        self.0
            .push((name.split(' ').map(str::to_owned).collect(), document));
    }

    pub(super) fn document(&self, before: &[u8], after: &[u8]) -> Document {
        match self.named_by(&words_before(before)) {
            Document::Unnamed => self.named_after(after),
            named => named,
        }
    }

    /// `§4.2 of RFC 9110`.
    fn named_after(&self, after: &[u8]) -> Document {
        let Some(rest) = after.strip_prefix(b" of ") else {
            return Document::Unnamed;
        };
        let words: Vec<&str> = rest[..rest.len().min(WINDOW)]
            .split(|byte| b"\r\n,;:)".contains(byte))
            .next()
            .unwrap_or_default()
            .split(|&byte| byte == b' ')
            .map(|word| bare(word).trim_end_matches('.'))
            .filter(|word| *word != "the")
            .take(2)
            .collect();
        let mut named = (1..=words.len()).rev().map(|count| {
            let nearest_first: Vec<&str> = words[..count].iter().rev().copied().collect();
            self.named_by(&nearest_first)
        });
        named
            .find(|document| *document != Document::Unnamed)
            .unwrap_or(Document::Unnamed)
    }

    /// The document that `words`, nearest first, name.
    fn named_by(&self, words: &[&str]) -> Document {
        let Some((&word, earlier)) = words.split_first() else {
            return Document::Unnamed;
        };
        let last = file_name(word);
        let ends_with = |name: &[String]| {
            let mut words = [&last].into_iter().chain(earlier);
            name.iter().rev().all(|part| {
                words
                    .next()
                    .is_some_and(|word| word.eq_ignore_ascii_case(part))
            })
        };
        if let Some((_, document)) = self.0.iter().find(|(name, _)| ends_with(name)) {
            return *document;
        }
        if is_among(word, OTHER_DOCUMENTS) || is_publication(word) || is_document_file(word) {
            return Document::Foreign;
        }
        let previous = earlier.first().copied().unwrap_or_default();
        if is_edition(word) {
            // A number names a document only with a name: `RFC 9110`, `TSVZ v1`, but not `step 3`.
            let publisher = previous.rsplit('/').next().unwrap_or_default();
            return match is_among(publisher, PUBLISHERS) {
                true => Document::Foreign,
                false => self.named_by(earlier),
            };
        }
        if !is_among(word, GENERIC) {
            // In mid-sentence a capital marks a name: `as in Protobuf §3.2`.
            let is_name =
                word.starts_with(char::is_uppercase) && word.ends_with(char::is_lowercase);
            let is_cited = ["in", "see", "per", "like", "unlike", "from"]
                .iter()
                .any(|lead| lead.eq_ignore_ascii_case(previous));
            let is_part = is_among(
                word,
                &[
                    "section", "sections", "clause", "clauses", "rule", "rules", "appendix",
                ],
            );
            return if is_name && is_cited && !is_part {
                Document::Foreign
            } else {
                Document::Unnamed
            };
        }
        let is_proper_name =
            previous.starts_with(|c: char| c.is_ascii_uppercase()) && !is_among(previous, OPENERS);
        match self.named_by(earlier) {
            Document::Unnamed if is_proper_name => Document::Foreign,
            named => named,
        }
    }
}

/// How many bytes on either side of a reference can hold a name.
const WINDOW: usize = 100;

/// The words that lead up to a `§` within its phrase, nearest first.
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
    let punctuated = phrase.last().is_some_and(|byte| b",(:".contains(byte));
    if punctuated {
        phrase = &phrase[..phrase.len() - 1];
    }
    let mut words: Vec<&str> = Vec::new();
    for word in phrase
        .rsplit(u8::is_ascii_whitespace)
        .filter(|word| !word.is_empty())
        .take(4)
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

fn file_name(word: &str) -> &str {
    word.rsplit('/').next().unwrap_or(word)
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

/// `RFC9110`, `ECMA-262`, `draft-ietf-quic-http`.
pub(crate) fn is_publication(word: &str) -> bool {
    let numbered = word
        .find(|c: char| c.is_ascii_digit())
        .map(|at| word[..at].trim_end_matches(['-', '#']));
    let ends_the_sentence = word.ends_with(['.', ';', ',', ')']);
    !ends_the_sentence
        && (numbered.is_some_and(|name| is_among(name, PUBLISHERS)) || word.starts_with("draft-"))
}

fn is_document_file(word: &str) -> bool {
    word.rsplit_once('.').is_some_and(|(_, extension)| {
        is_among(extension, &["md", "txt", "pdf", "rst", "adoc", "html"])
    })
}
