//! The crash and race campaign: clients work on one store while the subject is killed at random moments.
//!
//! Each round takes a fresh store through one [`Mode`] and records a `history`, which is then checked.

mod action;
mod history;
mod round;

use std::collections::BTreeMap;
use std::time::Instant;

use wireproof_core::Incomplete;
use wireproof_core::stress::{Plan, Stressed, Work};
use wireproof_core::{
    CaseResult, Failure, Launcher, Members, Outcome, Settings, Unusable, Verdict,
};
use wireproof_runner::process::interrupt;
use wireproof_vectors::{Class, Format, Level};

use crate::judge::Tool;
use round::Round;

/// One way of working on a store.
struct Mode {
    name: &'static str,
    has_one_client: bool,
    is_served: bool,
    /// `Should` where safety rests on locks, which the text only advises on.
    level: Level,
    /// The rule that keeps writes safe in this mode.
    rule: &'static str,
}

const FILES: Mode = Mode {
    name: "racing",
    has_one_client: false,
    is_served: false,
    level: Level::Should,
    rule: "§18.6",
};
const MODES: [Mode; 3] = [
    Mode {
        name: "alone",
        has_one_client: true,
        level: Level::Must,
        rule: "§4.5",
        ..FILES
    },
    FILES,
    Mode {
        name: "handler",
        is_served: true,
        level: Level::Must,
        rule: "§21.9.2",
        ..FILES
    },
];

/// Something that must hold of every history.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Property {
    NothingLost,
    NothingInvented,
    PoppedOnce,
    KeepsWorking,
}

impl Property {
    const ALL: [Self; 4] = [
        Self::NothingLost,
        Self::NothingInvented,
        Self::PoppedOnce,
        Self::KeepsWorking,
    ];

    fn name_and_why(self) -> (&'static str, &'static str) {
        match self {
            Self::NothingLost => (
                "nothing-lost",
                "A write acknowledged as durable shows in every later read, until another replaces it.",
            ),
            Self::NothingInvented => (
                "nothing-invented",
                "Every row that is read was written, whole.",
            ),
            Self::PoppedOnce => ("popped-once", "A handler hands each row to one `pop` only."),
            Self::KeepsWorking => (
                "keeps-working",
                "After any kill the store can be read, written and served.",
            ),
        }
    }
}

type Fault = (Property, Outcome, Box<Failure>);

/// Runs the campaign. `progress` hears the number of kills so far.
pub fn stress(
    launcher: Launcher,
    settings: &Settings,
    plan: &Plan,
    progress: &dyn Fn(u64),
) -> Result<Stressed, Unusable> {
    let subject = crate::judge::start(Box::new(launcher.clone()), settings)?.subject();
    let tool = Tool {
        launcher,
        limits: settings.limits,
    };
    let has = |feature: &str| subject.features.iter().any(|name| name == feature);
    let modes: Vec<&Mode> = MODES
        .iter()
        .filter(|mode| !mode.is_served || has("handler"))
        .collect();
    let compressed = [
        ("gzip", "s.tsvz.gz"),
        ("zstd", "s.tsvz.zst"),
        ("bzip2", "s.tsvz.bz2"),
        ("xz", "s.tsvz.xz"),
    ];
    let mut stores = vec!["s.tsvz"];
    stores.extend(
        compressed
            .iter()
            .filter(|(codec, _)| has(codec))
            .flat_map(|(_, store)| [*store, "s.tsvz"]),
    );

    let mut random = fastrand::Rng::with_seed(plan.seed);
    let mut work: BTreeMap<&str, Work> = BTreeMap::new();
    let (mut faults, mut cut_short) = (BTreeMap::new(), None);
    let started = Instant::now();
    for (number, mode) in modes.iter().cycle().enumerate() {
        let kills = work.values().map(|work| work.kills).sum();
        progress(kills);
        let is_over = plan.time.is_some_and(|time| started.elapsed() >= time)
            || plan.kills.is_some_and(|most| kills >= most);
        // A subject that has failed may never live long enough to be killed.
        let is_stuck = plan.time.is_none()
            && faults
                .keys()
                .any(|(_, property)| *property == Property::KeepsWorking);
        if number >= modes.len() && (is_over || is_stuck) {
            break;
        }
        let store = stores[number / modes.len() % stores.len()];
        let clients = if mode.has_one_client { 1 } else { plan.clients };
        let mut done = work.get(mode.name).copied().unwrap_or_default();
        let played = Round::new(&tool, mode, store, clients)
            .and_then(|round| round.play(random.fork(), &mut done));
        // What an interrupt does to a round is no fault of the subject's.
        let found = match interrupt().map_or(played, |interrupt| Err(interrupt.into())) {
            Ok(found) => found,
            Err(unusable) => {
                cut_short = Some(unusable);
                break;
            }
        };
        work.insert(mode.name, done);
        for (property, outcome, mut failure) in found {
            failure.member = Some(format!("round {}, on {store}", number + 1));
            faults
                .entry((mode.name, property))
                .or_insert((outcome, failure));
        }
    }

    let mut results = Vec::new();
    for mode in &MODES {
        for property in Property::ALL
            .into_iter()
            .filter(|&property| mode.is_served || property != Property::PoppedOnce)
        {
            let verdict = match (work.get(mode.name), faults.remove(&(mode.name, property))) {
                (None, _) if has("handler") || !mode.is_served => {
                    Verdict::incomplete(Incomplete::NotRun, "the run was stopped early")
                }
                (None, _) => Verdict::lacking(vec!["a handler".into()]),
                (Some(work), None) => Verdict {
                    members: Members {
                        judged: work.rounds,
                        skipped: 0,
                    },
                    ..Verdict::pass()
                },
                (_, Some((outcome, failure))) if plan.strict || mode.level == Level::Must => {
                    Verdict::wrong(outcome, *failure)
                }
                (_, Some((_, failure))) => Verdict::wrong(Outcome::Warn, *failure),
            };
            results.push(result(mode, property, verdict));
        }
    }
    Ok(Stressed {
        subject,
        modes: work,
        results,
        cut_short,
    })
}

fn result(mode: &Mode, property: Property, verdict: Verdict) -> CaseResult {
    let (name, why) = property.name_and_why();
    let rule = match property {
        Property::PoppedOnce => "§21.8.2",
        Property::NothingInvented if mode.level == Level::Must => "§4.3",
        _ => mode.rule,
    };
    CaseResult {
        id: format!("tsvz/stress/{}/{name}", mode.name),
        format: Format::Tsvz,
        class: if mode.is_served {
            Class::Handler
        } else {
            Class::Cli
        },
        level: mode.level,
        rules: vec![rule.into()],
        statements: Vec::new(),
        why: why.into(),
        verdict,
        known: false,
        after: Vec::new(),
        seconds: None,
        rerun: None,
        found: None,
    }
}
