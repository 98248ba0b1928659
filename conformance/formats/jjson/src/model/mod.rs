//! A naive jalapenojson reader that shares no code with the reference. It splits and copies, and
//! notes each rule as it comes to decide by it.

mod header;
mod mapping;
pub(crate) mod open;
mod values;

use wireproof_core::fuzz::Probe;

pub(crate) use header::{Column, Holds, header};
pub(crate) use values::{days_in, is_untrimmed};

/// More than the widths and depths that a careless reader allows for.
const MANY: usize = 64;

/// A valid document.
#[derive(Debug)]
pub(crate) struct Document<'a> {
    pub schemas: Vec<Vec<Column>>,
    pub tokens: Vec<Token>,
    /// The type letter and the bytes of each value, in order.
    pub fields: Vec<(char, &'a [u8])>,
}

/// A document's rows, flattened.
#[derive(Debug, PartialEq)]
pub(crate) enum Token {
    RowStart,
    /// A value in one canonical spelling; a float as its bits.
    Value(String),
    ListStart,
    ListEnd,
    RowEnd,
}

/// The first rule that some bytes break.
#[derive(Debug)]
pub(crate) struct Invalid {
    pub rule: &'static str,
    /// Where the part that breaks it begins: the header, a field or a line.
    pub byte: usize,
    /// The type letter and the size of a field whose value breaks it.
    pub field: Option<(char, usize)>,
}

/// The rules met on the way. When the model gives up, the one that it was deciding by is broken.
pub(crate) struct Notes<'p> {
    probe: &'p mut Probe,
    deciding: &'static str,
}

impl<'p> Notes<'p> {
    pub fn new(probe: &'p mut Probe) -> Self {
        let deciding = "";
        Self { probe, deciding }
    }

    fn rule(&mut self, id: &'static str) {
        self.deciding = id;
        self.aside(id);
    }

    /// Notes a rule that only allows something.
    fn aside(&mut self, id: &'static str) {
        self.probe.rule(id);
    }
}

pub(crate) fn document<'a>(bytes: &'a [u8], probe: &mut Probe) -> Result<Document<'a>, Invalid> {
    let mut reader = Reader::new(bytes, probe);
    let schemas = reader.document();
    let invalid = || Invalid {
        rule: reader.notes.deciding,
        byte: reader.rest.as_ptr().addr() - bytes.as_ptr().addr(),
        field: reader.field,
    };
    Ok(Document {
        schemas: schemas.ok_or_else(invalid)?,
        tokens: reader.tokens,
        fields: reader.fields,
    })
}

/// The first list whose length is wrong, in a document that has no other fault. A reader meets such
/// a length only later, as a breach of some other rule.
pub(crate) fn wrong_length(bytes: &[u8]) -> Option<Invalid> {
    let mut probe = Probe::default();
    let mut reader = Reader::new(bytes, &mut probe);
    reader.wrong_lengths = Some(Vec::new());
    reader.document().filter(|_| reader.rest.is_empty())?;
    let line = *reader.wrong_lengths?.first()?;
    Some(Invalid {
        rule: "JJSON-LIST-LENGTH",
        byte: bytes.len() - line.len(),
        field: None,
    })
}

fn split_line(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let end = bytes.iter().position(|&byte| byte == b'\n')?;
    Some((&bytes[..end], &bytes[end + 1..]))
}

/// ASCII digits, less their leading zeros.
fn digits(text: &[u8], notes: &mut Notes) -> Option<String> {
    if text.is_empty() || !text.iter().all(u8::is_ascii_digit) {
        return None;
    }
    if text.len() > 1 && text[0] == b'0' {
        notes.aside("JJSON-HEADER-ZEROS");
    }
    let trimmed = str::from_utf8(text).ok()?.trim_start_matches('0');
    Some(if trimmed.is_empty() { "0" } else { trimmed }.to_owned())
}

/// The digits of a count or length line, and what follows it.
pub(crate) fn number_line<'a>(bytes: &'a [u8], notes: &mut Notes) -> Option<(String, &'a [u8])> {
    let (line, rest) = split_line(bytes)?;
    Some((digits(line, notes)?, rest))
}

struct Reader<'a, 'p> {
    notes: Notes<'p>,
    /// What is left of the innermost list.
    rest: &'a [u8],
    tokens: Vec<Token>,
    fields: Vec<(char, &'a [u8])>,
    /// The type letter and the size of the field that is being read.
    field: Option<(char, usize)>,
    /// If there, lists end by their counts alone, and this gathers the lengths that say otherwise.
    wrong_lengths: Option<Vec<&'a [u8]>>,
}

/// A list that is being read. Lists nest to any depth, so they are kept off the call stack.
struct List<'a, 's> {
    columns: &'s [Column],
    count: String,
    rows_seen: usize,
    /// The next column, inside a row.
    column: Option<usize>,
    /// What follows the list in the one around it.
    after: &'a [u8],
    /// All from its length on.
    line: &'a [u8],
}

impl List<'_, '_> {
    fn has_its_rows(&self) -> bool {
        self.rows_seen.to_string() == self.count
    }
}

impl<'a, 'p> Reader<'a, 'p> {
    fn new(bytes: &'a [u8], probe: &'p mut Probe) -> Self {
        Self {
            notes: Notes::new(probe),
            rest: bytes,
            tokens: Vec::new(),
            fields: Vec::new(),
            field: None,
            wrong_lengths: None,
        }
    }

    fn document(&mut self) -> Option<Vec<Vec<Column>>> {
        let schemas;
        (schemas, self.rest) = header(self.rest, &mut self.notes)?;
        self.rows(&schemas).map(|()| schemas)
    }

    fn rows(&mut self, schemas: &[Vec<Column>]) -> Option<()> {
        let mut lists = vec![self.open(&schemas[0], &[], &[])?];
        while let Some(list) = lists.last_mut() {
            match list.column {
                None if self.is_at_end(list) => {
                    self.close(list)?;
                    lists.pop();
                    self.tokens.extend(lists.last().map(|_| Token::ListEnd));
                }
                None => {
                    self.tokens.push(Token::RowStart);
                    list.column = Some(0);
                }
                Some(index) if index == list.columns.len() => self.end_row(list)?,
                Some(index) => {
                    list.column = Some(index + 1);
                    if index > 0 {
                        self.notes.aside("JJSON-ROW-ORDER");
                    }
                    match &list.columns[index].holds {
                        Holds::Value(letter, size) => self.field(*letter, size)?,
                        Holds::List(schema) => {
                            lists.push(self.enter(&schemas[schema - 1], lists.len())?);
                        }
                    }
                }
            }
        }
        Some(())
    }

    fn enter<'s>(&mut self, columns: &'s [Column], depth: usize) -> Option<List<'a, 's>> {
        self.notes.rule("JJSON-LIST-LENGTH");
        let line = self.rest;
        let (length, rest) = number_line(line, &mut self.notes)?;
        let after;
        (self.rest, after) = match rest.split_at_checked(length.parse().ok()?) {
            split if self.wrong_lengths.is_some() => (rest, split.map_or(line, |it| it.1)),
            split => split?,
        };
        self.notes.aside("JJSON-LIST");
        if depth > MANY {
            self.notes.aside("JJSON-DEPTH");
        }
        self.tokens.push(Token::ListStart);
        self.open(columns, line, after)
    }

    fn is_at_end(&self, list: &List<'a, '_>) -> bool {
        self.rest.is_empty() || self.wrong_lengths.is_some() && list.has_its_rows()
    }

    fn open<'s>(
        &mut self,
        columns: &'s [Column],
        line: &'a [u8],
        after: &'a [u8],
    ) -> Option<List<'a, 's>> {
        self.notes.rule("JJSON-COUNT");
        let count;
        (count, self.rest) = number_line(self.rest, &mut self.notes)?;
        Some(List {
            columns,
            count,
            rows_seen: 0,
            column: None,
            after,
            line,
        })
    }

    fn close(&mut self, list: &List<'a, '_>) -> Option<()> {
        if list.rows_seen > MANY {
            self.notes.aside("JJSON-NO-LIMITS");
        }
        self.notes.rule("JJSON-COUNT-MATCH");
        list.has_its_rows().then(|| match &mut self.wrong_lengths {
            Some(wrong) => wrong.extend((self.rest.len() != list.after.len()).then_some(list.line)),
            None => self.rest = list.after,
        })
    }

    fn end_row(&mut self, list: &mut List<'a, '_>) -> Option<()> {
        let is_list = |column: &&Column| matches!(column.holds, Holds::List(_));
        if list.columns.iter().filter(is_list).count() > 1 {
            self.notes.aside("JJSON-LIST-MANY");
        }
        self.notes.rule("JJSON-SEPARATOR");
        self.rest = self.rest.strip_prefix(b"\n")?;
        self.tokens.push(Token::RowEnd);
        (list.column, list.rows_seen) = (None, list.rows_seen + 1);
        Some(())
    }

    fn field(&mut self, letter: char, size: &str) -> Option<()> {
        self.notes.rule("JJSON-FIELD");
        let size = size.parse().ok();
        let Some((field, rest)) = size.and_then(|size| self.rest.split_at_checked(size)) else {
            self.notes.rule("JJSON-ROW-COMPLETE");
            return None;
        };
        self.field = Some((letter, field.len()));
        let value = values::value(letter, field, &mut self.notes)?;
        self.field = None;
        self.tokens.push(Token::Value(value));
        self.fields.push((letter, field));
        self.rest = rest;
        Some(())
    }
}
