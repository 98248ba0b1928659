//! A TSVZ library, behind an adapter or in this process. `docs/implementers/protocol-tsvz.md` has the requests.

use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::scenario::{Expect, Scenario, Step};
use serde::Deserialize;
use serde_json::{Value, json};
use wireproof_core::{Outcome, Subject};
use wireproof_vectors::Format;

use super::derived::{all_steps, closing_holds, with_steps};
use super::disk::Folder;
use super::library_calls::{as_call, requests};
use super::operation::{self, Effect};
use super::tool::Output;
use crate::record::{self, Dialect, Row};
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
pub(super) type Request = (&'static str, Value);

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
