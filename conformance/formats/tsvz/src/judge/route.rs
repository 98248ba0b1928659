//! The same scenario by way of a handler, which must give the same results.

use crate::scenario::{Expect, Scenario, Step, Text};

use super::derived::{adapt, all_steps, closing_holds, starting_files, with_steps};
use super::disk::{Entry, Snapshot};
use super::handler::request_line;
use super::operation::{self, may_write};
use super::tool::Output;
use crate::record::{self, Dialect};

/// §21.10.2: a handler may refuse a longer line.
const LONGEST_LINE: usize = 1 << 20;

const STOP: &str = "stop\n";

/// A write that changes no row, and that no earlier one may follow to the disk.
const FLUSH: &str = "--sync\tdelete\tno-such-key\n";

/// A way to a handler.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Route {
    /// Each operation becomes a request.
    Socket,
    /// Each command line runs while the store is served.
    Routed,
}

impl Route {
    pub(super) const ALL: [Self; 2] = [Self::Socket, Self::Routed];

    pub(super) fn describe(self) -> &'static str {
        match self {
            Self::Socket => "over the socket",
            Self::Routed => "while a handler runs",
        }
    }

    /// The rule that demands the same result.
    pub(super) fn rule(self) -> &'static str {
        match self {
            Self::Socket => "§21.7.1",
            Self::Routed => "§20.8.1",
        }
    }

    /// The scenario by this route, if it can go that way. `direct` is what it gave on the files.
    pub(super) fn apply(self, scenario: &Scenario, direct: &[Output]) -> Option<Scenario> {
        let steps = all_steps(scenario);
        if !can_be_served(scenario, &steps) {
            return None;
        }
        let writes = steps.iter().any(may_write);
        let mut steps = match self {
            Self::Socket => as_requests(
                &steps,
                Dialect::of(scenario.store(), None).delimiter == b'\t',
            )?,
            // The files will show what the closing `read` would, and cost no process.
            Self::Routed if closing_holds(scenario).is_some() => {
                as_routed(scenario.steps.clone(), direct)?
            }
            Self::Routed => as_routed(steps, direct)?,
        };
        if writes {
            steps.push(Step {
                send: Some(STOP.into()),
                ..Step::default()
            });
            steps.extend(closing_holds(scenario));
        }
        Some(Scenario {
            served: true,
            ..with_steps(scenario, steps)
        })
    }
}

/// A scenario of [`Route::apply`] that leaves its handler running, with nothing left to write.
pub(super) fn without_stopping(scenario: &Scenario) -> Scenario {
    let mut scenario = scenario.clone();
    let stop = Some(STOP.into());
    for step in scenario.steps.iter_mut().filter(|step| step.send == stop) {
        step.send = Some(FLUSH.into());
    }
    scenario
}

fn can_be_served(scenario: &Scenario, steps: &[Step]) -> bool {
    let names = Snapshot(
        starting_files(scenario)
            .into_iter()
            .map(|(name, _)| (name, Entry::default()))
            .collect(),
    );
    // `serve` creates a missing store, so the case must do that too before it looks.
    let creates = |step: &Step| {
        let succeeds = step.expect.statuses() == [0] && step.either.is_empty();
        succeeds
            && !step.changes_files()
            && operation::is_one_of(step, &["set", "append", "delete", "clear", "setdefault"])
    };
    let has_store = !names.parts(scenario.store()).is_empty() || steps.first().is_some_and(creates);
    // §21.1.2 makes a handler follow appends, and no other change.
    let is_followed =
        |step: &Step| step.write.is_empty() && step.rename.is_empty() && step.remove.is_empty();
    let is_ordinary = record::is_strict(scenario.store())
        && !scenario.store().starts_with(['-', '$'])
        && !scenario.served;
    is_ordinary
        && has_store
        && steps
            .iter()
            .all(|step| operation::is_plain(step) && is_followed(step))
}

fn as_requests(steps: &[Step], has_tabs: bool) -> Option<Vec<Step>> {
    // Without `--sync`, a write need not be on disk when a later step looks there.
    let sync = steps
        .iter()
        .any(|step| step.changes_files() || step.expectations().any(Expect::checks_files));
    let as_request = |step: &Step| {
        let mut request = Step {
            op: None,
            stdin: None,
            ..step.clone()
        };
        if step.acts() {
            request.send = Some(
                request_bytes(step, sync && may_write(step), has_tabs)?
                    .as_slice()
                    .into(),
            );
        }
        adapt(&mut request, |expect| {
            expect.stderr = None;
            expect.stdout = expect
                .stdout
                .take()
                .map(|text| if has_tabs { text } else { Text::anything() });
        });
        Some(request)
    };
    steps.iter().map(as_request).collect()
}

fn request_bytes(step: &Step, sync: bool, has_tabs: bool) -> Option<Vec<u8>> {
    let fields: Vec<Vec<u8>> = sync
        .then(|| "--sync".into())
        .into_iter()
        .chain(step.words())
        .collect();
    let mut request = request_line(&fields);
    if operation::is_bulk(step) {
        let body = step.stdin.clone().unwrap_or_default().to_vec();
        if !has_tabs
            || record::committed(&body) != body
            || record::lines(&body).any(|line| line == b"#")
        {
            return None;
        }
        request.extend([&body, &b"#\n"[..]].concat());
    }
    // The protocol leaves these bytes open or ties them to a draft; the handler's own cases have them.
    let is_settled = str::from_utf8(&request).is_ok_and(|text| {
        !text.contains(['\r', '\0', '\u{feff}'])
            && !text.contains("$DIR")
            && !text.contains("$STORE")
    });
    (is_settled && record::lines(&request).all(|line| line.len() < LONGEST_LINE)).then_some(request)
}

fn as_routed(mut steps: Vec<Step>, direct: &[Output]) -> Option<Vec<Step>> {
    // A forwarded write may still be in memory when the files are changed or looked at.
    if steps.iter().any(may_write) && steps.iter().any(Step::changes_files) {
        return None;
    }
    let mut same_contents = true;
    for (step, direct) in steps.iter_mut().zip(direct) {
        adapt(step, |expect| {
            let Expect {
                status,
                rows,
                rows_begin,
                stdout,
                ..
            } = std::mem::take(expect);
            *expect = Expect {
                status,
                rows,
                rows_begin,
                stdout,
                ..Expect::default()
            };
        });
        // Paths may be absolute, and the two runs have different folders.
        if same_contents && !(operation::prints_tabs(step) && direct.stdout.contains(&b'/')) {
            let status = u8::try_from(direct.status)
                .ok()
                .map(crate::scenario::Status::Is);
            (step.expect, step.either) = (
                Expect {
                    status,
                    stdout: Some(direct.stdout.as_slice().into()),
                    ..Expect::default()
                },
                Vec::new(),
            );
        }
        same_contents &= !may_write(step);
    }
    Some(steps)
}
