//! Finding out, before any case, whether a subject works at all and which optional features it has.

use std::collections::BTreeSet;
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

/// How long the first command may take, unless the user has allowed more than is usual.
const FIRST_ANSWER: Duration = Duration::from_secs(5);

/// What a subject offers.
#[derive(Default)]
pub(super) struct Offer {
    pub features: BTreeSet<Feature>,
    /// How `serve` went wrong, if it neither served nor declined. Each case would only wait for the same.
    pub broken_handler: Option<(Outcome, Box<Failure>)>,
}

/// Ends the run unless the tool can print a store of one row.
pub(super) fn check_alive(tool: &Tool) -> Result<(), Unusable> {
    let time = if tool.limits.time > Limits::default().time {
        tool.limits.time
    } else {
        FIRST_ANSWER
    };
    let patient = Tool {
        limits: Limits {
            time,
            ..tool.limits
        },
        ..tool.clone()
    };
    let folder = Folder::with_log("trivial\t1\n")?;
    let (problem, stderr) = match patient.run(&folder, &["read", "s.tsvz"], b"") {
        Ok(output) if memchr::memmem::find(&output.stdout, b"trivial").is_some() => return Ok(()),
        Ok(output) => (
            format!(
                "it exited with status {} without printing the row",
                output.status
            ),
            output.stderr,
        ),
        Err(Stop::Wrong(_, failure)) => (failure.message, failure.stderr),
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
        "{} failed at `read` of a store with one row: {problem}{log}\nCOMMAND must be a TSVZ command-line tool; for a library's adapter, add --adapter.",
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
    for (feature, _) in Feature::ALL {
        let shown = match (reach, trial(feature)) {
            (Reach::Tool(tool), None) => match Handler::start(tool, &Folder::new()?, "s.tsvz") {
                Err(Stop::Wrong(outcome, failure)) => {
                    offer.broken_handler = Some((outcome, failure));
                    Ok(true)
                }
                started => started.map(|started| started.is_ok()),
            },
            (Reach::Tool(_), Some(trial)) => play(reach, settings, &trial).map(|_| true),
            (Reach::Library(library), Some(trial)) => library
                .adapt(&trial)
                .and_then(|trial| play(reach, settings, &trial))
                .map(|_| true),
            (Reach::Library(_), None) => Ok(false),
        };
        match shown {
            Ok(true) => drop(offer.features.insert(feature)),
            Err(Stop::Unusable(unusable)) => return Err(unusable),
            Ok(false) | Err(_) => {}
        }
    }
    Ok(offer)
}

/// The least that shows a feature. It asks for no more, so that a fault is not taken for an absence.
fn trial(feature: Feature) -> Option<Scenario> {
    let shows_row = json!({"has": ["trivial"]});
    // A codec stores a short text as it is, which a tool without that codec would print too.
    let key = "trivial".repeat(30);
    let codec = |suffix: &str| json!({"store": format!("s.tsvz.{suffix}"), "log": format!("{key}\t1\n"), "stdout": {"has": [key]}});
    let digest = |digits: usize| {
        let marker = format!("#_checksum_{}_#", feature.name());
        let log = format!("{marker}\nk\tv\n{marker}\t{}\n", "0".repeat(digits));
        json!({"log": log, "steps": [{"op": ["verify"], "status": 4, "stdout": {}}]})
    };
    let scenario: Value = match feature {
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
    Some(Scenario::deserialize(scenario).expect("these scenarios are well-formed"))
}
