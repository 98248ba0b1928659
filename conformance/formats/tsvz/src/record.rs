//! Records as text: names of stores, splitting and escapes. Nothing here is shared with the reference.

use crate::scenario::Codec;
use wireproof_vectors::Draft;

/// A key and its values, decoded.
pub type Row = Vec<Vec<u8>>;

/// The strict extensions with their delimiters. A loose one lacks the `z`.
pub const VARIANTS: [(&str, u8); 4] =
    [("tsvz", b'\t'), ("csvz", b','), ("nsvz", 0), ("psvz", b'|')];

/// U+FEFF in UTF-8.
pub const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// A row without its trailing empty cells, which a reader may pad or trim. The key stays.
pub fn trimmed<Cell: AsRef<[u8]>>(mut row: Vec<Cell>) -> Vec<Cell> {
    let last = row.iter().rposition(|cell| !cell.as_ref().is_empty());
    row.truncate(last.unwrap_or(0) + 1);
    row
}

/// A file name without its compression suffix.
pub fn stem(name: &str) -> &str {
    name.rsplit_once('.')
        .filter(|_| Codec::of(name).is_some())
        .map_or(name, |(stem, _)| stem)
}

/// Whether a name is that of a whole store with a strict extension.
pub fn is_strict(store: &str) -> bool {
    stem(store)
        .rsplit_once('.')
        .is_some_and(|(_, last)| VARIANTS.iter().any(|&(extension, _)| extension == last))
}

/// How fields are spelt.
#[derive(Clone, Copy, Debug)]
pub struct Dialect {
    /// What separates them.
    pub delimiter: u8,
    /// The draft whose tokens apply. Without one, each draft's spelling is read and the original's is written.
    pub draft: Option<Draft>,
}

impl Dialect {
    /// That of the protocol, and of `verify` and `parts`.
    pub fn tabs(draft: Option<Draft>) -> Self {
        Self {
            delimiter: b'\t',
            draft,
        }
    }

    /// That of a store or a part.
    pub fn of(name: &str, draft: Option<Draft>) -> Self {
        let name = name.to_ascii_lowercase();
        let variant = |suffix: &str| {
            VARIANTS
                .iter()
                .find(|(strict, _)| *strict == suffix || strict[..3] == *suffix)
        };
        Self {
            delimiter: name
                .rsplit('.')
                .find_map(variant)
                .map_or(b'\t', |&(_, delimiter)| delimiter),
            draft,
        }
    }

    fn tokens(self) -> impl Iterator<Item = (&'static str, u8)> {
        let revised = [("<CR>", b'\r'), ("<NUL>", 0)]
            .into_iter()
            .filter(move |_| self.draft != Some(Draft::Original));
        [
            ("<sep>", self.delimiter),
            ("<LF>", b'\n'),
            ("<lt>", b'<'),
            ("<#>", b'#'),
        ]
        .into_iter()
        .chain(revised)
    }

    fn token_at(self, text: &[u8]) -> Option<(&'static str, u8)> {
        text.starts_with(b"<").then(|| {
            self.tokens()
                .find(|(token, _)| text.starts_with(token.as_bytes()))
        })?
    }

    /// One field, with unknown tokens passed through.
    pub fn decode(self, mut field: &[u8]) -> Vec<u8> {
        let mut decoded = Vec::with_capacity(field.len());
        while let Some(at) = memchr::memchr(b'<', field) {
            let (token, byte) = self.token_at(&field[at..]).unwrap_or(("<", b'<'));
            decoded.extend_from_slice(&field[..at]);
            decoded.push(byte);
            field = &field[at + token.len()..];
        }
        decoded.extend_from_slice(field);
        decoded
    }

    /// The decoded fields of a line that has lost its terminator.
    pub fn split(self, line: &[u8]) -> Row {
        self.raw_fields(line)
            .map(|field| self.decode(field))
            .collect()
    }

    /// Its fields as they are written.
    pub fn raw_fields(self, line: &[u8]) -> impl Iterator<Item = &[u8]> {
        let ends = memchr::memchr_iter(self.delimiter, line);
        up_to_each(line, ends.chain([line.len()]))
    }

    /// One field, with a leading `#` escaped.
    pub fn encode(self, field: &[u8]) -> Vec<u8> {
        let writer = Self {
            draft: self.draft.or(Some(Draft::Original)),
            ..self
        };
        let mut encoded = Vec::with_capacity(field.len());
        for (index, &byte) in field.iter().enumerate() {
            match writer
                .tokens()
                .find(|&(_, meant)| meant == byte && (byte != b'#' || index == 0))
            {
                Some((token, _)) => encoded.extend(token.as_bytes()),
                None => encoded.push(byte),
            }
        }
        encoded
    }

    /// A data record with its terminator.
    pub fn line(self, row: &[Vec<u8>]) -> Vec<u8> {
        let fields: Vec<_> = row.iter().map(|field| self.encode(field)).collect();
        [fields.join(&self.delimiter), vec![b'\n']].concat()
    }

    /// Whether some `<` begins no token.
    pub fn has_bare_introducer(self, text: &[u8]) -> bool {
        memchr::memchr_iter(b'<', text).any(|at| self.token_at(&text[at..]).is_none())
    }

    /// The rows of a tool's output, or what keeps it from being well-formed records.
    pub fn parse_output(self, output: &[u8]) -> Result<Vec<Row>, &'static str> {
        let has_raw = |byte| {
            self.draft == Some(Draft::Revised) && byte != self.delimiter && output.contains(&byte)
        };
        let faults = [
            (
                !output.is_empty() && !output.ends_with(b"\n"),
                "an unterminated line",
            ),
            (
                lines(output).any(|line| line.starts_with(b"#")),
                "a line that begins with #",
            ),
            (self.has_bare_introducer(output), "a bare <"),
            (has_raw(b'\r'), "a raw carriage return"),
            (has_raw(0), "a raw zero byte"),
        ];
        match faults.into_iter().find(|&(found, _)| found) {
            Some((_, fault)) => Err(fault),
            None => Ok(lines(output).map(|line| self.split(line)).collect()),
        }
    }
}

/// The committed lines of a text, each without its `\n`.
pub fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    up_to_each(text, memchr::memchr_iter(b'\n', text))
}

/// The stretches before each of some separating bytes.
fn up_to_each(text: &[u8], ends: impl Iterator<Item = usize>) -> impl Iterator<Item = &[u8]> {
    let mut start = 0;
    ends.map(move |end| &text[std::mem::replace(&mut start, end + 1)..end])
}

/// A text up to and including its last `\n`.
pub fn committed(text: &[u8]) -> &[u8] {
    &text[..memchr::memrchr(b'\n', text).map_or(0, |at| at + 1)]
}

/// The name between `#_` and `_#`, if a key has the reserved pattern.
pub fn marker_name(key: &[u8]) -> Option<&[u8]> {
    let name = key.strip_prefix(b"#_")?.strip_suffix(b"_#")?;
    (!name.is_empty()
        && name
            .iter()
            .all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(byte)))
    .then_some(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_reads_back_in_every_dialect() {
        let row: Row = vec![b"#k<sep>".to_vec(), b"\t,|\0\r\n#".to_vec(), Vec::new()];
        for (_, delimiter) in VARIANTS {
            for draft in [None, Some(Draft::Original), Some(Draft::Revised)] {
                let dialect = Dialect { delimiter, draft };
                assert_eq!(
                    dialect.parse_output(&dialect.line(&row)),
                    Ok(vec![row.clone()]),
                    "{dialect:?}"
                );
            }
        }
    }

    #[test]
    fn a_pinned_draft_refuses_the_other_spelling() {
        let parses = |draft, output: &[u8]| Dialect::tabs(draft).parse_output(output).is_ok();
        assert!(parses(None, b"k\ta<CR>\n") && parses(None, b"k\ta\rb\n"));
        assert!(!parses(Some(Draft::Original), b"k\ta<CR>\n"));
        assert!(!parses(Some(Draft::Revised), b"k\ta\rb\n"));
    }
}
