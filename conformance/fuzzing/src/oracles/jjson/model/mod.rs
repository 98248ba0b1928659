//! A naive jalapenojson reader that shares no code with the reference. It splits, copies and
//! recurses, and notes each rule as it comes to decide by it.

mod header;
mod values;

pub(super) use header::{Column, Holds, header};

use crate::Probe;

/// More than the widths and depths that a careless reader allows for.
const MANY: usize = 64;

/// A document's rows, flattened.
#[derive(Debug, PartialEq)]
pub(super) enum Token {
    RowStart,
    /// A value in one canonical spelling; a float as its bits.
    Value(String),
    ListStart,
    ListEnd,
    RowEnd,
}

/// The rows of a valid document.
pub(super) fn document(bytes: &[u8], probe: &mut Probe) -> Option<Vec<Token>> {
    let (schemas, body) = header(bytes, probe)?;
    let mut reader = Reader {
        schemas: &schemas,
        tokens: Vec::new(),
        probe,
    };
    reader.rows(body, 1, 0).map(|()| reader.tokens)
}

fn split_line(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let end = bytes.iter().position(|&byte| byte == b'\n')?;
    Some((&bytes[..end], &bytes[end + 1..]))
}

/// ASCII digits, less their leading zeros.
fn digits(text: &[u8], probe: &mut Probe) -> Option<String> {
    if text.is_empty() || !text.iter().all(u8::is_ascii_digit) {
        return None;
    }
    if text.len() > 1 && text[0] == b'0' {
        probe.rule("JJSON-HEADER-ZEROS");
    }
    let trimmed = str::from_utf8(text).ok()?.trim_start_matches('0');
    Some(if trimmed.is_empty() { "0" } else { trimmed }.to_owned())
}

/// The digits of a count or length line, and what follows it.
pub(super) fn number_line<'a>(bytes: &'a [u8], probe: &mut Probe) -> Option<(String, &'a [u8])> {
    let (line, rest) = split_line(bytes)?;
    Some((digits(line, probe)?, rest))
}

struct Reader<'a> {
    schemas: &'a [Vec<Column>],
    tokens: Vec<Token>,
    probe: &'a mut Probe,
}

impl Reader<'_> {
    /// Reads a count and its rows, which must be all of `bytes`.
    fn rows(&mut self, bytes: &[u8], schema: usize, depth: usize) -> Option<()> {
        self.probe.rule("JJSON-COUNT");
        let (count, mut rest) = number_line(bytes, self.probe)?;
        let mut seen = 0;
        while !rest.is_empty() {
            rest = self.row(rest, schema, depth)?;
            seen += 1;
        }
        if seen > MANY {
            self.probe.rule("JJSON-NO-LIMITS");
        }
        self.probe.rule("JJSON-COUNT-MATCH");
        (seen.to_string() == count).then_some(())
    }

    fn row<'b>(&mut self, mut rest: &'b [u8], schema: usize, depth: usize) -> Option<&'b [u8]> {
        self.tokens.push(Token::RowStart);
        let mut lists = 0;
        for (index, column) in self.schemas[schema - 1].iter().enumerate() {
            if index > 0 {
                self.probe.rule("JJSON-ROW-ORDER");
            }
            rest = match &column.holds {
                Holds::Value(letter, size) => self.field(rest, *letter, size)?,
                Holds::List(schema) => {
                    lists += 1;
                    self.list(rest, *schema, depth + 1)?
                }
            };
        }
        if lists > 1 {
            self.probe.rule("JJSON-LIST-MANY");
        }
        self.tokens.push(Token::RowEnd);
        self.probe.rule("JJSON-SEPARATOR");
        rest.strip_prefix(b"\n")
    }

    fn field<'b>(&mut self, bytes: &'b [u8], letter: char, size: &str) -> Option<&'b [u8]> {
        self.probe.rule("JJSON-FIELD");
        let Some((field, rest)) = size.parse().ok().and_then(|n| bytes.split_at_checked(n)) else {
            self.probe.rule("JJSON-ROW-COMPLETE");
            return None;
        };
        self.tokens
            .push(Token::Value(values::value(letter, field, self.probe)?));
        Some(rest)
    }

    fn list<'b>(&mut self, bytes: &'b [u8], schema: usize, depth: usize) -> Option<&'b [u8]> {
        self.probe.rule("JJSON-LIST-LENGTH");
        let (length, rest) = number_line(bytes, self.probe)?;
        let (list, rest) = rest.split_at_checked(length.parse().ok()?)?;
        self.probe.rule("JJSON-LIST");
        if depth > MANY {
            self.probe.rule("JJSON-DEPTH");
        }
        self.tokens.push(Token::ListStart);
        self.rows(list, schema, depth)?;
        self.tokens.push(Token::ListEnd);
        Some(rest)
    }
}

/// A value of the reference in the model's spelling.
pub(super) fn token(value: wireproof_jjson::Value<'_>) -> Token {
    Token::Value(match value {
        wireproof_jjson::Value::Float(float) => float.to_bits().to_string(),
        other => other.to_string(),
    })
}
