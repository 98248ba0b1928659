//! An operation of a trial, and what it does to the rows.

use wireproof_vectors::Bytes;

use crate::judge::handler::request_line;
use crate::record::{Dialect, Row, lines};

/// The live rows, in order.
pub(super) type Rows = Vec<Row>;

/// The word that stands for ending a handler with that signal.
pub(super) const SIGTERM: &str = "SIGTERM";

#[derive(Clone)]
pub(super) struct Operation {
    /// Its name and arguments.
    words: Vec<String>,
    /// Whether a request carries `--sync`.
    pub asks_for_sync: bool,
    /// Bulk records.
    pub input: Vec<u8>,
    dialect: Dialect,
}

impl Operation {
    pub fn parse(text: &Bytes, store: &str) -> Self {
        let text = text.to_vec();
        let (line, input) =
            text.split_at(memchr::memchr(b'\n', &text).map_or(text.len(), |end| end + 1));
        let line = String::from_utf8_lossy(line);
        let rest = line.strip_prefix("--sync ");
        Self {
            words: rest
                .unwrap_or(&line)
                .trim_end()
                .split(' ')
                .map(Into::into)
                .collect(),
            asks_for_sync: rest.is_some(),
            input: input.to_vec(),
            dialect: Dialect::of(store, None),
        }
    }

    pub fn name(&self) -> &str {
        &self.words[0]
    }

    pub fn is_bulk(&self) -> bool {
        self.words[1..] == ["-"]
    }

    /// Whether it may rewrite or remove parts. An `x-` operation is taken to keep the rows, as `scrub` does.
    pub fn maintains(&self) -> bool {
        matches!(self.name(), "scrub" | "clear") || self.name().starts_with("x-")
    }

    pub fn stops(&self) -> bool {
        matches!(self.name(), "stop" | SIGTERM)
    }

    pub fn arguments<'a>(&'a self, store: &'a str) -> Vec<&'a str> {
        let rest = self.words[1..].iter().map(String::as_str);
        [self.name(), store].into_iter().chain(rest).collect()
    }

    pub fn request(&self) -> Vec<u8> {
        let mut words = self.words.clone();
        words.splice(..0, self.asks_for_sync.then(|| "--sync".into()));
        let mut request = request_line(&words);
        if self.is_bulk() {
            request.extend(
                self.records()
                    .iter()
                    .flat_map(|record| request_line(record)),
            );
            request.extend(b"#\n");
        }
        request
    }

    /// Its words, shortened for a person.
    pub fn title(&self) -> String {
        let option = if self.asks_for_sync { "--sync " } else { "" };
        let short = |word: &String| match word.char_indices().nth(20) {
            Some((end, _)) => format!("{}…", &word[..end]),
            None => word.clone(),
        };
        let words = Vec::from_iter(self.words.iter().map(short)).join(" ");
        match self.is_bulk() {
            true => format!(
                "{option}{words} ({} records, {} bytes)",
                self.records().len(),
                self.input.len()
            ),
            false => format!("{option}{words}"),
        }
    }

    fn records(&self) -> Vec<Row> {
        let arguments = self.words[1..].iter().map(|word| word.clone().into_bytes());
        match self.name() {
            _ if self.is_bulk() => lines(&self.input)
                .map(|line| self.dialect.split(line))
                .collect(),
            "delete" => arguments.map(|key| vec![key]).collect(),
            _ => vec![arguments.collect()],
        }
    }

    /// Changes the rows, and gives those that are printed if they are all that is.
    pub fn apply(&self, rows: &mut Rows) -> Option<Rows> {
        let place =
            |rows: &Rows, record: &Row| rows.iter().position(|row| Some(&row[0]) == record.first());
        let records = self.records();
        match self.name() {
            "set" | "append" | "delete" => {
                for record in records
                    .into_iter()
                    .filter(|record| record.first().is_some_and(|key| !key.starts_with(b"#")))
                {
                    match (
                        place(rows, &record),
                        record.len() == 1 || self.name() == "delete",
                    ) {
                        (Some(at), true) => drop(rows.remove(at)),
                        (Some(at), false) => rows[at] = record,
                        (None, true) => {}
                        (None, false) => rows.push(record),
                    }
                }
                None
            }
            "clear" => {
                rows.clear();
                None
            }
            "pop" => Some(Vec::from_iter(
                place(rows, &records[0]).map(|at| rows.remove(at)),
            )),
            "popitem"
                if self.words.last().is_some_and(|end| end == "first") && !rows.is_empty() =>
            {
                Some(vec![rows.remove(0)])
            }
            "popitem" => Some(Vec::from_iter(rows.pop())),
            "setdefault" if records[0].len() > 1 => {
                let at = place(rows, &records[0]).unwrap_or(rows.len());
                rows.extend((at == rows.len()).then(|| records[0].clone()));
                Some(vec![rows[at].clone()])
            }
            "read" => Some(rows.clone()),
            _ => None,
        }
    }
}
