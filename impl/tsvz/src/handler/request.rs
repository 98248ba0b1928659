//! Requests: from the bytes of a connection to operations, and back.

use crate::dialect::unframe;
use crate::error::usage;
use crate::operation::misuse;
use crate::{Dialect, Draft, Error, Operation, Record, Records, limits};

/// What a request asks for.
#[derive(Debug)]
pub enum Action {
    /// Run an operation.
    Run(Operation),
    /// Stop serving.
    Stop,
    /// Nothing: the request is wrong, and gets this error for an answer.
    Refuse(Error),
}

/// One whole request, with its body if it has one.
#[derive(Debug)]
pub struct Request {
    /// What it asks for.
    pub action: Action,
    /// Whether it carries `--sync`.
    pub sync: bool,
}

/// A request is past a limit, and the connection cannot go on.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("a request line may have {} MiB, and a bulk request {} MiB", limits::REQUEST_LINE >> 20, limits::BULK_REQUEST >> 20)]
pub struct TooLong;

/// Turns the bytes of one connection into requests, however they are cut.
pub struct RequestParser {
    dialect: Dialect,
    buffer: Vec<u8>,
    /// Where the next line starts, and how far it is known to go.
    start: usize,
    searched: usize,
    bulk: Option<Bulk>,
}

/// A bulk request whose last line has yet to come. Nothing of it runs until then.
struct Bulk {
    build: fn(Records) -> Operation,
    /// The body of a wrong request is still read, lest its rows be taken for requests.
    records: Result<Records, Error>,
    sync: bool,
    /// How many more bytes it may have.
    room: usize,
}

impl RequestParser {
    /// A parser for a new connection.
    pub fn new(draft: Draft) -> Self {
        Self {
            dialect: Dialect::tabs(draft),
            buffer: Vec::new(),
            start: 0,
            searched: 0,
            bulk: None,
        }
    }

    /// Takes the next bytes.
    pub fn feed(&mut self, bytes: &[u8]) {
        self.buffer.drain(..self.start);
        self.searched -= std::mem::take(&mut self.start);
        if self.buffer.is_empty() {
            self.buffer.shrink_to(limits::BUFFER);
        }
        self.buffer.extend_from_slice(bytes);
    }

    /// The next request, or `None` until more bytes come.
    pub fn next_request(&mut self) -> Result<Option<Request>, TooLong> {
        loop {
            let newline = memchr::memchr(b'\n', &self.buffer[self.searched..]); // §21.4.1
            self.searched = newline.map_or(self.buffer.len(), |at| self.searched + at + 1);
            let raw = &self.buffer[self.start..self.searched];
            let line = unframe(raw);
            if line.len() > limits::REQUEST_LINE {
                return Err(TooLong); // §21.10.2
            }
            if newline.is_none() {
                return Ok(None);
            }
            self.start = self.searched;
            let request = match self.bulk.take() {
                None => parse_line(line, self.dialect)
                    .map_err(|bulk| self.bulk = Some(bulk))
                    .ok(),
                Some(bulk) if line == b"#" => Some(bulk.finish()), // §21.7.2
                Some(bulk) => {
                    self.bulk.insert(bulk).push(raw, self.dialect)?;
                    None
                }
            };
            if request.is_some() {
                return Ok(request);
            }
        }
    }
}

impl Bulk {
    fn push(&mut self, raw: &[u8], dialect: Dialect) -> Result<(), TooLong> {
        self.room = self.room.checked_sub(raw.len()).ok_or(TooLong)?;
        if let Ok(records) = &mut self.records
            && records.push_input(unframe(raw), dialect).is_err()
        {
            self.records = Err(usage("a line of the request is not UTF-8"));
        }
        Ok(())
    }

    fn finish(self) -> Request {
        Request {
            action: self
                .records
                .map(self.build)
                .map_or_else(Action::Refuse, Action::Run),
            sync: self.sync,
        }
    }
}

/// A request, or as the error the start of one whose body follows.
fn parse_line(line: &[u8], dialect: Dialect) -> Result<Request, Bulk> {
    let text = String::from_utf8_lossy(line);
    let mut fault = (text.as_bytes() != line).then(|| usage("the request is not UTF-8"));
    let mut fields = text
        .split('\t') // §21.5.1
        .map(|field| Record::decode(field, dialect))
        .peekable();
    let mut sync = false;
    while let Some(option) = fields.next_if(|field| field.key.starts_with("--")) {
        match option.key.as_str() {
            "--sync" => sync = true, // §21.5.2
            // Released tools send this to have a write in the file before its acknowledgement, as
            // every write here is.
            "--x-written" => {}
            unknown => fault = Some(usage(format!("unknown option {unknown:?}"))),
        }
    }
    let name = fields.next().map(|field| field.key).unwrap_or_default();
    let arguments: Vec<Record> = fields.collect();
    if let Some(build) =
        Operation::bulk(&name).filter(|_| matches!(&arguments[..], [only] if only.key == "-"))
    {
        return Err(Bulk {
            build,
            records: fault.map_or(Ok(Records::for_input(dialect)), Err),
            sync,
            room: limits::BULK_REQUEST,
        });
    }
    let action = match (fault, name.as_str()) {
        (Some(fault), _) => Action::Refuse(fault), // §21.10.1
        (None, "stop") if arguments.is_empty() => Action::Stop, // §21.7.1
        (None, "stop") => Action::Refuse(misuse("stop")),
        (None, "serve") => Action::Refuse(usage("serve is not a request")),
        (None, _) => {
            Operation::from_fields(&name, arguments).map_or_else(Action::Refuse, Action::Run)
        }
    };
    Ok(Request { action, sync })
}

/// The request for `operation`, if its result is sure to be the one that the files give. `verify`
/// and `parts` would print the handler's paths, and a popped row be gone before it is printed.
pub(super) fn encode(operation: &Operation, dialect: Dialect) -> Option<String> {
    let mut text = String::new();
    let mut line = |name: &str, keys: &[&String]| {
        text.push_str(name);
        for key in keys {
            text.push('\t');
            dialect.encode_key(key, &mut text);
        }
        text.push_str(crate::dialect::line_end(&text));
    };
    let bulk =
        |name, records: &Records| format!("--sync\t{name}\t-\n{}#\n", records.encode(dialect));
    // A command that has returned has written to disk, with a handler as without.
    match operation {
        Operation::Read => line("read", &[]),
        Operation::Len => line("len", &[]),
        Operation::Keys => line("keys", &[]),
        Operation::Get(keys) => line("get", &Vec::from_iter(keys)),
        Operation::Has(key) => line("has", &[key]),
        Operation::Clear => line("--sync\tclear", &[]),
        Operation::Scrub => line("--sync\tscrub", &[]),
        Operation::SetDefault(record) => {
            text.push_str("--sync\tsetdefault\t");
            record.push_line(dialect, &mut text);
        }
        Operation::Set(records) => text = bulk("set", records),
        Operation::Delete(records) => text = bulk("delete", records),
        _ => return None,
    }
    let fits = text.len() <= limits::BULK_REQUEST
        && text.lines().all(|line| line.len() < limits::REQUEST_LINE);
    fits.then_some(text)
}
