//! Finding out, before any case, whether a subject works at all and which optional features it has.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use crate::scenario::{Feature, Scenario};
use serde::Deserialize;
use serde_json::{Value, json};
use wireproof_core::{Failure, Outcome, visible};

use super::disk::Folder;
use super::handler::Handler;
use super::session::{Reach, play};
use super::tool::Tool;
use wireproof_core::{Limits, Settings, Stop, Unusable};

/// A short limit on commands is not meant to rule out a tool whose first start is slow.
const FIRST_ANSWER: Duration = Duration::from_secs(5);

/// What a subject offers.
#[derive(Default)]
pub(super) struct Offer {
    pub features: BTreeSet<Feature>,
    /// How `serve` went wrong, if it neither served nor declined. Each case would only wait for the same.
    pub broken_handler: Option<(Outcome, Box<Failure>)>,
    /// How the probe went wrong, for each other feature that is neither there nor cleanly absent.
    pub half_there: BTreeMap<Feature, (Outcome, Box<Failure>)>,
}

/// Ends the run unless the tool can print a store of one row.
pub(super) fn check_alive(tool: &Tool) -> Result<(), Unusable> {
    let time = tool.limits.time.max(FIRST_ANSWER);
    let patient = Tool {
        limits: Limits {
            time,
            ..tool.limits
        },
        ..tool.clone()
    };
    let folder = Folder::with_log("trivial\t1\n")?;
    let mut advice =
        "COMMAND must be a TSVZ command-line tool; for a library's adapter, add --adapter.";
    let (problem, stderr) = match patient.run(&folder, &["read", "s.tsvz"], b"") {
        Ok(output) if memchr::memmem::find(&output.stdout, b"trivial").is_some() => return Ok(()),
        Ok(output) => (
            format!(
                "it exited with status {} without printing the row",
                output.status
            ),
            output.stderr,
        ),
        Err(Stop::Wrong(outcome, failure)) => {
            if outcome == Outcome::Timeout {
                advice = "If it starts slowly, raise --timeout.";
            }
            (failure.message, failure.stderr)
        }
        Err(stop) => (
            stop.into_verdict()?.skipped.unwrap_or_default(),
            String::new(),
        ),
    };
    let log: String = visible::shorten(&stderr, 12)
        .lines()
        .map(|line| format!("\n  │ {}", visible::text_line(line)))
        .collect();
    Err(Unusable(format!(
        "{} failed at `read` of a store with one row: {problem}{log}\n{advice}",
        tool.launcher
    )))
}

/// The name and the version that the tool gives.
pub(super) fn identify(tool: &Tool) -> Result<(String, String), Unusable> {
    let output = tool
        .run(&Folder::new()?, &["--version"], b"")
        .ok()
        .filter(|output| output.status == 0)
        .unwrap_or_default();
    let text = String::from_utf8_lossy(&output.stdout);
    let mut words = text
        .lines()
        .next()
        .unwrap_or_default()
        .split_whitespace()
        .take(8);
    let name = words
        .next()
        .map_or_else(|| tool.launcher.typed().join(" "), Into::into);
    Ok((
        name,
        words
            .find(|word| word.contains(|letter: char| letter.is_ascii_digit()))
            .unwrap_or_default()
            .into(),
    ))
}

pub(super) fn probe(reach: &Reach, settings: &Settings) -> Result<Offer, Unusable> {
    let mut offer = Offer::default();
    let attempt = |trial: &Scenario| play(reach, settings, trial).map(drop);
    for (feature, name) in Feature::ALL {
        let Some(trial) = trial(feature) else {
            if let Reach::Tool(tool) = reach {
                probe_handler(tool, &mut offer)?;
            }
            continue;
        };
        match attempt(&trial) {
            Ok(()) => drop(offer.features.insert(feature)),
            Err(Stop::Unusable(unusable)) => return Err(unusable),
            // Its cases will then say `unsupported` of a feature that it has.
            Err(Stop::Declined(_)) if shows_a_sign(feature, &trial, &attempt) => {
                offer.features.insert(feature);
            }
            Err(Stop::Wrong(outcome, mut failure))
                if outcome != Outcome::Fail || shows_a_sign(feature, &trial, &attempt) =>
            {
                failure.cause = format!("has only half of {name}");
                failure.message = format!("on the plainest use of {name}, {}", failure.message);
                offer.half_there.insert(feature, (outcome, failure));
            }
            Err(_) => {}
        }
    }
    Ok(offer)
}

fn probe_handler(tool: &Tool, offer: &mut Offer) -> Result<(), Unusable> {
    let folder = Folder::new()?;
    match Handler::start(tool, &folder, "s.tsvz") {
        Ok(Ok(_)) => {}
        // A tool that says it has no handler, or knows no such operation, has not begun to serve.
        Ok(Err(output)) if output.status <= 2 && !folder.path().join("s.tsvz.serve").exists() => {
            return Ok(());
        }
        Ok(Err(output)) => {
            let message = format!("`serve` exited with status {}", output.status);
            let failure = Failure {
                stderr: output.stderr,
                ..Failure::under("§21.13.1", "has only half of handler", message)
            };
            offer.broken_handler = Some((Outcome::Fail, Box::new(failure)));
        }
        Err(Stop::Wrong(outcome, failure)) => offer.broken_handler = Some((outcome, failure)),
        Err(stop) => return stop.into_verdict().map(drop),
    }
    offer.features.insert(Feature::Handler);
    Ok(())
}

/// Whether a subject that has failed a feature's `trial` knows of the feature all the same.
fn shows_a_sign(
    feature: Feature,
    trial: &Scenario,
    attempt: &dyn Fn(&Scenario) -> Result<(), Stop>,
) -> bool {
    // A digest that a reader does not implement is inert, like any unknown one.
    let is_inert = |name| attempt(&scenario(with_wrong_digest(name, 8, 0)));
    match feature {
        Feature::Crc32 | Feature::Crc32c | Feature::Sha256 | Feature::Blake3 => {
            matches!(is_inert(feature.name()), Err(Stop::Wrong(..))) && is_inert("unheard").is_ok()
        }
        Feature::Gzip | Feature::Bzip2 | Feature::Xz | Feature::Zstd => {
            let steps = json!([{"op": ["set", "k", "v"], "holds": [["k", "v"]]}]);
            attempt(&scenario(json!({"store": trial.store(), "steps": steps}))).is_ok()
        }
        _ => false,
    }
}

fn with_wrong_digest(name: &str, digits: usize, status: u8) -> Value {
    let marker = format!("#_checksum_{name}_#");
    let log = format!("{marker}\nk\tv\n{marker}\t{}\n", "0".repeat(digits));
    json!({"log": log, "steps": [{"op": ["verify"], "status": status, "stdout": {}}]})
}

fn scenario(fields: Value) -> Scenario {
    Scenario::deserialize(fields).expect("these scenarios are well-formed")
}

/// The least that shows a feature. It asks for no more, so that a fault is not taken for an absence.
fn trial(feature: Feature) -> Option<Scenario> {
    let shows_row = json!({"has": ["trivial"]});
    // A codec stores a short text as it is, which a tool without that codec would print too.
    let key = "trivial".repeat(30);
    let codec = |suffix: &str| json!({"store": format!("s.tsvz.{suffix}"), "log": format!("{key}\t1\n"), "stdout": {"has": [key]}});
    let digest = |digits| with_wrong_digest(feature.name(), digits, 4);
    let fields = match feature {
        Feature::Gzip => codec("gz"),
        Feature::Bzip2 => codec("bz2"),
        Feature::Xz => codec("xz"),
        Feature::Zstd => codec("zst"),
        Feature::Crc32 | Feature::Crc32c => digest(8),
        Feature::Sha256 | Feature::Blake3 => digest(64),
        Feature::FileFirst => {
            json!({"log": "trivial\t1\n", "steps": [{"args": ["$STORE", "read"], "stdout": shows_row}]})
        }
        Feature::Handler => return None,
    };
    Some(scenario(fields))
}
