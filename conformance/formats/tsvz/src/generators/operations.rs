//! Operations, each with the output that the model gives. A write is modelled as the lines that it stands for.

use crate::record::{BYTE_ORDER_MARK, Dialect, Row};
use crate::scenario::Marker;
use arbitrary::Unstructured;

use super::layout::Part;
use super::log::SWITCHES;
use super::pieces::{self, Word};
use super::state::State;
use super::{Needs, digests};
use wireproof_core::fuzz::Choose;

/// An operation with its outcome.
#[derive(Clone, Debug, Default)]
pub struct Operation {
    /// Its name and arguments, without the store.
    pub words: Row,
    /// Its bulk input, as decoded records.
    pub bulk: Option<Vec<Row>>,
    /// The exit statuses that pass.
    pub statuses: Vec<u8>,
    /// The rows that it prints, decoded.
    pub rows: Vec<Row>,
}

impl Operation {
    fn new(name: &str, arguments: &[Vec<u8>]) -> Self {
        Self {
            words: [&[name.into()], arguments].concat(),
            statuses: vec![0],
            ..Self::default()
        }
    }

    /// Its bulk input as text. A first key could pass for a byte-order mark, and a last CR for a line end.
    pub fn input(&self, dialect: Dialect) -> Option<Vec<u8>> {
        let line = |record: &Row| {
            let mut line = dialect.line(record);
            if line.ends_with(b"\r\n") {
                line.insert(line.len() - 1, b'\r');
            }
            line
        };
        let text: Vec<u8> = self.bulk.as_ref()?.iter().flat_map(line).collect();
        Some(if text.starts_with(BYTE_ORDER_MARK) {
            [b"\n", &text[..]].concat()
        } else {
            text
        })
    }

    fn printing(self, rows: impl IntoIterator<Item = Row>, found: bool) -> Self {
        Self {
            rows: rows.into_iter().collect(),
            statuses: vec![if found { 0 } else { 3 }],
            ..self
        }
    }
}

/// `verify`, if the log has checksums.
pub(super) fn verify(state: &State<'_>, parts: &[Part]) -> Option<Operation> {
    let texts: Vec<Vec<u8>> = parts.iter().map(|part| part.members.concat()).collect();
    let segments = digests::segments(&texts, state.dialect.delimiter);
    let row = |segment: &digests::Segment| {
        let stated = segment.stated.to_ascii_lowercase();
        vec![
            parts[segment.part].name.clone().into(),
            segment.line.to_string().into(),
            segment.algorithm.name().into(),
            stated,
            segment.computed.clone().into(),
        ]
    };
    let rows: Vec<Row> = segments
        .iter()
        .filter(|segment| segment.is_mismatch())
        .map(row)
        .collect();
    let statuses = vec![if rows.is_empty() { 0 } else { 4 }];
    (!segments.is_empty()).then(|| Operation {
        statuses,
        rows,
        ..Operation::new("verify", &[])
    })
}

pub(super) struct Planner<'a, 'b> {
    state: &'a mut State<'b>,
    has_parts: bool,
    /// After a `scrub`, the original draft leaves stripping and filling open.
    only_reads: bool,
    /// The rules of the operation in hand.
    rules: Vec<&'static str>,
}

impl<'a, 'b> Planner<'a, 'b> {
    pub(super) fn new(state: &'a mut State<'b>, has_parts: bool) -> Self {
        Self {
            state,
            has_parts,
            only_reads: false,
            rules: Vec::new(),
        }
    }

    /// One more operation, or none.
    pub(super) fn next(&mut self, u: &mut Unstructured<'_>) -> Option<Operation> {
        self.rules.clear();
        let kinds = if self.state.scope.is_library { 9 } else { 20 };
        let operation = match u.below(kinds) {
            0 => return None,
            1..=2 => self.get(u)?,
            9 => self.list(u)?,
            _ if self.only_reads => return None,
            3..=6 => self.set(u)?,
            7 => self.set_marker(u)?,
            8 => self.delete(u)?,
            10..=11 => self.bulk(u)?,
            12 => self.pop(u)?,
            13 => self.popitem(u)?,
            14..=15 => self.setdefault(u)?,
            16..=18 => self.scrub(u),
            _ => self.clear()?,
        };
        if operation.words.iter().any(|word| word.contains(&b'<')) {
            self.rules.push("§20.1.4");
        }
        self.state.note(&self.rules);
        Some(operation)
    }

    fn take(&mut self, word: Word) -> Vec<u8> {
        self.rules.extend(word.rules);
        word.bytes
    }

    /// No argument can hold a zero byte.
    fn arguments(row: Row) -> Option<Row> {
        row.iter().all(|word| !word.contains(&0)).then_some(row)
    }

    /// A key to look up. What trailing whitespace means there differs between drafts and operations.
    fn name(&mut self, u: &mut Unstructured<'_>) -> Option<Vec<u8>> {
        let key = self.take(self.state.key(u));
        (!key.ends_with(b" ") && !key.ends_with(b"\t") && !key.contains(&0)).then_some(key)
    }

    fn record(&mut self, u: &mut Unstructured<'_>, key: Vec<u8>) -> Row {
        let values: Vec<Word> = (0..u.pick(&[1, 2, 3]))
            .map(|_| pieces::value(u, self.state.scope))
            .collect();
        std::iter::once(key)
            .chain(values.into_iter().map(|value| self.take(value)))
            .collect()
    }

    fn row_of(&self, key: &[u8]) -> Option<Row> {
        self.state
            .model()
            .rows()
            .into_iter()
            .find(|row| row[0] == key)
    }

    /// CRLF keeps a last CR as data, and the comment keeps a first key from passing for a byte-order mark.
    fn lines(&self, rows: &[Row], are_markers: bool) -> Vec<u8> {
        let mut lines = b"#\n".to_vec();
        for row in rows {
            let mut line = self.state.dialect.line(row);
            line.insert(line.len() - 1, b'\r');
            if are_markers {
                line.splice(.."<#>".len(), *b"#");
            }
            lines.extend(line);
        }
        lines
    }

    fn write(&mut self, rows: &[Row]) -> Option<()> {
        self.state.append(&self.lines(rows, false)).then_some(())
    }

    /// Removes the keys that are spelt exactly so.
    fn remove(&mut self, rows: &[Row]) -> Option<()> {
        let stripping = |is_on: bool| {
            self.lines(
                &[vec![
                    b"#_strip_trailing_whites_#".into(),
                    is_on.to_string().into(),
                ]],
                true,
            )
        };
        let tombstones: Vec<Row> = rows.iter().map(|row| row[..1].to_vec()).collect();
        let lines = [
            stripping(false),
            self.lines(&tombstones, false),
            stripping(self.state.is_on(Marker::StripTrailingWhites)),
        ];
        self.state.append(&lines.concat()).then_some(())
    }

    fn get(&mut self, u: &mut Unstructured<'_>) -> Option<Operation> {
        let keys = (0..u.pick(&[1, 3]))
            .map(|_| self.name(u))
            .collect::<Option<Row>>()?;
        let defaults = self.state.model().marker(Marker::Defaults).to_vec();
        let gives_defaults = self.state.is_on(Marker::ReturnDefaultsWhenMissing);
        let row = |key: &Vec<u8>| {
            self.row_of(key)
                .or_else(|| gives_defaults.then(|| [std::slice::from_ref(key), &defaults].concat()))
        };
        let found = keys.iter().all(|key| self.row_of(key).is_some());
        let operation = Operation::new("get", &keys).printing(keys.iter().filter_map(row), found);
        self.rules.extend((!found).then_some("§14.5"));
        Some(operation)
    }

    fn list(&mut self, u: &mut Unstructured<'_>) -> Option<Operation> {
        let rows = self.state.model().rows();
        Some(match u.below(3) {
            0 => Operation::new("len", &[]).printing([vec![rows.len().to_string().into()]], true),
            1 => {
                Operation::new("keys", &[]).printing(rows.iter().map(|row| row[..1].to_vec()), true)
            }
            _ => {
                let key = self.name(u)?;
                let found = self.row_of(&key).is_some();
                Operation::new("has", &[key]).printing([], found)
            }
        })
    }

    fn set(&mut self, u: &mut Unstructured<'_>) -> Option<Operation> {
        let key = self.take(self.state.key(u));
        let record = Self::arguments(if u.once_in(8) {
            vec![self.name(u)?]
        } else {
            self.record(u, key)
        })?;
        self.write(std::slice::from_ref(&record))?;
        Some(Operation::new(u.pick(&["set", "set", "append"]), &record))
    }

    fn set_marker(&mut self, u: &mut Unstructured<'_>) -> Option<Operation> {
        let record = if u.once_in(2) {
            self.rules.push("§14.1");
            Self::arguments(self.record(u, b"#_defaults_#".into()))?
        } else {
            let mut switch = Word::default();
            switch.push(u, self.state.scope, SWITCHES);
            vec![self.take(switch), u.pick(&["false", "true"]).into()]
        };
        self.state
            .append(&self.lines(std::slice::from_ref(&record), true))
            .then(|| Operation::new("set", &record))
    }

    fn delete(&mut self, u: &mut Unstructured<'_>) -> Option<Operation> {
        let keys = (0..u.pick(&[1, 2]))
            .map(|_| self.name(u))
            .collect::<Option<Row>>()?;
        self.write(&Vec::from_iter(keys.iter().map(|key| vec![key.clone()])))?;
        Some(Operation::new("delete", &keys))
    }

    fn bulk(&mut self, u: &mut Unstructured<'_>) -> Option<Operation> {
        let deletes = u.once_in(4);
        let mut records = Vec::new();
        for _ in 0..u.pick(&[1, 2, 3]) {
            let key = self.name(u)?;
            records.push(if u.once_in(4) {
                vec![key]
            } else {
                self.record(u, key)
            });
        }
        let tombstones: Vec<Row> = records.iter().map(|record| record[..1].to_vec()).collect();
        self.write(if deletes { &tombstones } else { &records })?;
        self.rules.push("§20.3.1");
        Some(Operation {
            bulk: Some(records),
            ..Operation::new(if deletes { "delete" } else { "set" }, &[b"-".into()])
        })
    }

    fn take_out(&mut self, operation: Operation, row: Option<Row>) -> Option<Operation> {
        self.remove(row.as_slice())?;
        let found = row.is_some();
        Some(operation.printing(row, found))
    }

    fn pop(&mut self, u: &mut Unstructured<'_>) -> Option<Operation> {
        let key = self.name(u)?;
        self.take_out(
            Operation::new("pop", std::slice::from_ref(&key)),
            self.row_of(&key),
        )
    }

    fn popitem(&mut self, u: &mut Unstructured<'_>) -> Option<Operation> {
        let end = u.pick(&[None, Some("first"), Some("last")]);
        let rows = self.state.model().rows();
        let row = if end == Some("first") {
            rows.first()
        } else {
            rows.last()
        };
        self.take_out(
            Operation::new("popitem", end.map(Vec::from).as_slice()),
            row.cloned(),
        )
    }

    fn setdefault(&mut self, u: &mut Unstructured<'_>) -> Option<Operation> {
        let key = self.name(u)?;
        let record = Self::arguments(self.record(u, key))?;
        if self.row_of(&record[0]).is_none() {
            self.write(std::slice::from_ref(&record))?;
        }
        Some(Operation::new("setdefault", &record).printing(self.row_of(&record[0]), true))
    }

    fn scrub(&mut self, u: &mut Unstructured<'_>) -> Operation {
        self.only_reads = !self.state.scope.allows(Needs::Settled);
        self.rules.push("§19.4");
        let may_refuse = self.has_parts || self.state.resists_rewriting;
        let operation = if self.state.scope.is_reference && u.once_in(3) {
            self.has_parts = true;
            self.rules.extend(["§19.5", "§17.6"]);
            if self.state.scope.allows(Needs::Revised) {
                self.rules.push("TSVZ-REV-SNAPSHOT-START");
            }
            Operation::new(
                "x-snapshot",
                &[u.pick(&["keep", "rename", "delete"]).into()],
            )
        } else {
            Operation::new("scrub", &[])
        };
        Operation {
            statuses: if may_refuse { vec![0, 1] } else { vec![0] },
            ..operation
        }
    }

    fn clear(&mut self) -> Option<Operation> {
        if self.state.resists_rewriting {
            return None;
        }
        self.remove(&self.state.model().rows())?;
        self.rules.push("§19.8");
        Some(Operation::new("clear", &[]))
    }
}
