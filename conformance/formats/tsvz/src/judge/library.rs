//! A TSVZ library, behind an adapter or in this process. `docs/implementers/protocol-tsvz.md` has the requests.

use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::scenario::{Expect, Scenario, Status, Step, Text};
use serde::Deserialize;
use serde_json::{Value, json};
use wireproof_core::{Outcome, Subject};
use wireproof_vectors::Format;

use super::derived::{adapt, all_steps, closing_holds, with_steps};
use super::disk::Folder;
use super::operation::{self, Effect};
use super::tool::Output;
use crate::record::{self, Dialect, Row, marker_name};
use wireproof_core::capability::{self, Known};
use wireproof_core::protocol::bad_reply;
use wireproof_core::{Implementation, Reply};
use wireproof_core::{Settings, Stop, Unusable};

pub(crate) const OPS: [&str; 8] = [
    "read", "get", "verify", "set", "delete", "mark", "clear", "scrub",
];

pub(super) struct Library {
    implementation: Mutex<Box<dyn Implementation>>,
    settings: Settings,
    known: Known,
}

/// One request: its op, and its fields other than `path`.
type Request = (&'static str, Value);

impl Library {
    pub(super) fn start(
        implementation: Box<dyn Implementation>,
        settings: &Settings,
    ) -> Result<Self, Unusable> {
        let library = Self {
            implementation: Mutex::new(implementation),
            settings: settings.clone(),
            known: Known::default(),
        };
        library.check_alive()?;
        Ok(library)
    }

    fn implementation(&self) -> MutexGuard<'_, Box<dyn Implementation>> {
        self.implementation
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn finish(&self) -> Result<(), Stop> {
        self.implementation().finish()
    }

    pub(super) fn subject(&self) -> Subject {
        self.implementation().subject(Format::Tsvz, &OPS)
    }

    /// One op that succeeds on a trivial store is enough: a fault in another is then blamed on its cases.
    fn check_alive(&self) -> Result<(), Unusable> {
        let folder = Folder::with_log("k\tv\n")?;
        let mut last = Stop::Skip(format!("`hello` lists none of the ops {}", OPS.join(", ")));
        let offered: Vec<_> = OPS
            .into_iter()
            .filter(|op| self.implementation().offers(op))
            .collect();
        for op in offered {
            match self.ask(trivial(op), &folder.path().join("s.tsvz"), &mut |_| {}) {
                Ok(Ok(_)) => return Ok(()),
                Ok(Err(reason)) => last = Stop::Skip(format!("it refused `{op}`: {reason}")),
                Err(stop @ Stop::Wrong(Outcome::Timeout, _)) => {
                    return Err(self.implementation().give_up("a trivial case", stop));
                }
                Err(stop) => last = stop,
            }
        }
        Err(self.implementation().give_up("a trivial case", last))
    }

    /// The scenario as far as this adapter's ops can show it.
    pub(super) fn adapt(&self, scenario: &Scenario) -> Result<Scenario, Stop> {
        let mut steps = all_steps(scenario);
        if scenario.served
            || !record::is_strict(scenario.store())
            || !steps.iter().all(operation::is_plain)
        {
            return Err(Stop::Skip(super::NEEDS_TOOL.into()));
        }
        if let Some(holds) = closing_holds(scenario) {
            steps.insert(scenario.steps.len(), holds);
        }
        let dialect = Dialect::of(scenario.store(), self.settings.draft);
        let mut lack = None;
        for step in steps.iter_mut().filter(|step| step.acts()) {
            let requests = requests(step, dialect)
                .map_err(Stop::Skip)
                .and_then(|requests| {
                    let lacking = requests
                        .iter()
                        .find(|(op, _)| !self.implementation().offers(op));
                    lacking.map_or(Ok(()), |(op, _)| {
                        Err(self.lacks(op, vec![capability::op(op)]))
                    })
                });
            match requests {
                Ok(()) => as_call(step),
                // The other steps stand without one that only reads.
                Err(stop @ (Stop::Skip(_) | Stop::Lacks(_)))
                    if operation::effect(step) == Some(Effect::Reads) =>
                {
                    lack = Some(stop);
                    *step = Step {
                        op: None,
                        expect: Expect::default(),
                        either: Vec::new(),
                        should: None,
                        ..step.clone()
                    };
                }
                Err(stop) => return Err(stop),
            }
        }
        let shows = |step: &Step| {
            operation::effect(step) == Some(Effect::Reads)
                || step.expectations().any(Expect::checks_files)
        };
        match lack.filter(|_| !steps.iter().any(shows)) {
            Some(lack) => Err(lack),
            None => Ok(with_steps(scenario, steps)),
        }
    }

    fn lacks(&self, op: &str, lacking: Vec<String>) -> Stop {
        let lacks_op = lacking.contains(&capability::op(op));
        if self.settings.requires("all") || (lacks_op && self.settings.requires(op)) {
            Stop::required(&lacking)
        } else {
            Stop::Lacks(lacking)
        }
    }

    /// Turns an `unsupported` into a lack, if the op or the variant is declined on every plain store.
    fn excuse(&self, stop: Stop, op: &'static str, dialect: Dialect) -> Result<Stop, Unusable> {
        let Stop::Declined(_) = stop else {
            return Ok(stop);
        };
        let offered = OPS
            .into_iter()
            .filter(|op| self.implementation().offers(op));
        let offered = Vec::from_iter(offered);
        let own = record::VARIANTS
            .iter()
            .filter(|(_, delimiter)| *delimiter == dialect.delimiter);
        let mut probes = vec![(capability::op(op), vec![op], record::VARIANTS.to_vec())];
        probes.extend(own.map(|it| {
            (
                format!("the variant `{}`", it.0),
                offered.clone(),
                vec![*it],
            )
        }));
        let mut lacking = Vec::new();
        for (name, ops, variants) in probes {
            if self
                .known
                .lacks(&name, || self.declines_all(&ops, &variants))?
            {
                lacking.push(name);
            }
        }
        Ok(match lacking.is_empty() {
            true => stop,
            false => self.lacks(op, lacking),
        })
    }

    fn declines_all(
        &self,
        ops: &[&'static str],
        variants: &[(&str, u8)],
    ) -> Result<bool, Unusable> {
        for (extension, _) in variants {
            for op in ops {
                let (folder, store) = (Folder::new()?, format!("s.{extension}"));
                let failed = |error| Unusable(format!("cannot write a scratch file: {error}"));
                folder.write(&store, &"".into()).map_err(failed)?;
                match self.ask(trivial(op), &folder.path().join(store), &mut |_| {}) {
                    Err(Stop::Declined(_)) => {}
                    Err(Stop::Unusable(unusable)) => return Err(unusable),
                    _ => return Ok(false),
                }
            }
        }
        Ok(true)
    }

    /// Does a step's operation, and gives the result as a tool would print it.
    pub(super) fn call(
        &self,
        step: &Step,
        path: &Path,
        log: &mut dyn FnMut(&str),
    ) -> Result<Output, Stop> {
        let dialect = Dialect::of(&path.to_string_lossy(), self.settings.draft);
        let mut output = Output::default();
        for request in requests(step, dialect).map_err(Stop::Skip)? {
            let op = request.0;
            let reply = self.ask(request, path, log);
            let value = match reply.or_else(|stop| Err(self.excuse(stop, op, dialect)?))? {
                Ok(value) => value,
                Err(reason) => {
                    return Ok(Output {
                        status: 1,
                        stderr: reason,
                        ..output
                    });
                }
            };
            let malformed = |error| {
                bad_reply(format!(
                    "`ok` of `{op}` is not as the protocol says: {error}"
                ))
            };
            let rows: Vec<Vec<String>> = match op {
                "read" => Vec::deserialize(value).map_err(malformed)?,
                "get" => Option::<Vec<String>>::deserialize(value)
                    .map_err(malformed)?
                    .into_iter()
                    .collect(),
                "verify" => {
                    output.status = if u64::deserialize(value).map_err(malformed)? > 0 {
                        4
                    } else {
                        0
                    };
                    Vec::new()
                }
                _ => Vec::new(),
            };
            for row in rows {
                output.stdout.extend(
                    dialect.line(&row.into_iter().map(String::into_bytes).collect::<Row>()),
                );
            }
        }
        Ok(Output {
            stderr: self.implementation().log().into(),
            ..output
        })
    }

    /// The value of `ok`, or the reason of `reject`.
    fn ask(
        &self,
        (op, mut fields): Request,
        path: &Path,
        log: &mut dyn FnMut(&str),
    ) -> Result<Result<Value, String>, Stop> {
        let shown = |value: &Value| value.to_string().chars().take(400).collect::<String>();
        log(&format!("→ {op} {}", shown(&fields)));
        fields["path"] = json!(path.to_string_lossy());
        let reply = match self
            .implementation()
            .ask(op, fields.as_object().cloned().unwrap_or_default())?
        {
            Reply::Ok(value) => Ok(value),
            Reply::Reject(reason) => Err(reason),
            Reply::Unsupported(reason) => return Err(Stop::declined(op, &reason)),
        };
        self.known.answered(op);
        log(&reply.as_ref().map_or_else(
            |reason| format!("← reject {}", shown(&json!(reason))),
            |value| format!("← ok {}", shown(value)),
        ));
        Ok(reply)
    }
}

/// A request that any store can answer.
fn trivial(op: &'static str) -> Request {
    (
        op,
        json!({"key": "k", "marker": "#_defaults_#", "values": ["v"]}),
    )
}

/// The requests that stand for an operation, or why none can.
fn requests(step: &Step, dialect: Dialect) -> Result<Vec<Request>, String> {
    let no_call = || super::NEEDS_TOOL.to_owned();
    let name = operation::name(step).unwrap_or_default();
    if step.expectations().any(|expect| expect.statuses() == [2]) {
        return Err(no_call());
    }
    let arguments = operation::arguments(step);
    // Each row comes with whether its key names a marker.
    let rows: Vec<(bool, Row)> = if operation::is_bulk(step) {
        let input = step.stdin.clone().unwrap_or_default().to_vec();
        // What these mean on standard input is the tool's choice, which we can't make for it.
        let has = |piece: &str| memchr::memmem::find(&input, piece.as_bytes()).is_some();
        if ["\r", "\0", "<CR>", "<NUL>", "\u{feff}"]
            .into_iter()
            .any(has)
        {
            return Err(no_call());
        }
        let is_marker = |line: &[u8]| {
            line.split(|&byte| byte == dialect.delimiter)
                .next()
                .and_then(marker_name)
                .is_some()
        };
        let counts = |line: &&[u8]| is_marker(line) || !(line.is_empty() || line.starts_with(b"#"));
        record::lines(&input)
            .filter(counts)
            .map(|line| (is_marker(line), dialect.split(line)))
            .collect()
    } else {
        let rows = if matches!(name.as_str(), "get" | "delete") {
            arguments.iter().map(|key| vec![key.clone()]).collect()
        } else {
            vec![arguments.clone()]
        };
        rows.into_iter()
            .filter(|row| !row.is_empty())
            .map(|row| (marker_name(&row[0]).is_some(), row))
            .collect()
    };
    let request = |(is_marker, row): (bool, Row)| {
        let mut values: Vec<String> = row
            .into_iter()
            .map(String::from_utf8)
            .collect::<Result<_, _>>()
            .map_err(|_| "has text that JSON cannot carry")?;
        let key = values.remove(0);
        Ok(match name.as_str() {
            // §20.2.1 gives `get` and `delete` their own ways with white space, which a library need not share.
            "get" | "delete" if key.ends_with([' ', '\t']) => return Err(no_call()),
            "get" => ("get", json!({"key": key})),
            "delete" if is_marker => ("mark", json!({"marker": key, "values": []})),
            _ if is_marker => ("mark", json!({"marker": key, "values": values})),
            _ if name == "delete" || values.is_empty() => ("delete", json!({"key": key})),
            _ => ("set", json!({"key": key, "values": values})),
        })
    };
    match (name.as_str(), OPS.into_iter().find(|&op| op == name)) {
        ("get" | "set" | "append" | "delete", _) if !rows.is_empty() => {
            rows.into_iter().map(request).collect()
        }
        ("read" | "verify" | "clear" | "scrub", Some(op)) if arguments.is_empty() => {
            Ok(vec![(op, json!({}))])
        }
        _ => Err(no_call()),
    }
}

/// Leaves only the expectations that a call can meet: it has no streams, and one way to fail.
fn as_call(step: &mut Step) {
    let is_verify = operation::is_one_of(step, &["verify"]);
    adapt(step, |expect| {
        let as_reply = |&status: &u8| match status {
            2 => 1,
            3 => 0,
            other => other,
        };
        expect.status = expect
            .status
            .is_some()
            .then(|| Status::OneOf(expect.statuses().iter().map(as_reply).collect()));
        expect.stderr = None;
        if is_verify {
            (expect.rows, expect.rows_begin, expect.stdout) = (None, None, None);
        }
        // A refusal carries no rows.
        if expect.statuses() == [1] {
            (expect.rows, expect.rows_begin, expect.stdout) = (None, None, Some(Text::anything()));
        }
    });
}
