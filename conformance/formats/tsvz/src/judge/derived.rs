//! What follows from a scenario before it is played, and other scenarios made from it.

use crate::scenario::{Alternative, Expect, File, Member, Scenario, Step};

use super::disk::{file_name, stored};
use super::operation;
use crate::record;

/// The files that a scenario starts from.
pub(super) fn named_files(scenario: &Scenario) -> impl Iterator<Item = (String, &File)> {
    let others = scenario
        .files
        .iter()
        .map(|(name, file)| (name.as_str(), file));
    scenario
        .log
        .iter()
        .map(|log| ("$STORE", log))
        .chain(others)
        .map(|(name, file)| (file_name(name, scenario.store()), file))
}

/// The regular files that a scenario starts from, each with its bytes on disk.
pub fn starting_files(scenario: &Scenario) -> Vec<(String, Vec<u8>)> {
    let is_regular = |file: &File| !matches!(file, File::Table(spec) if spec.dir || is_link(file));
    named_files(scenario)
        .filter(|(_, file)| is_regular(file))
        .map(|(name, file)| (name.clone(), stored(&name, file)))
        .collect()
}

pub(super) fn is_link(file: &File) -> bool {
    matches!(file, File::Table(spec) if spec.symlink.is_some() || spec.hardlink.is_some())
}

/// A step that checks the rows of the closing `read` against the files themselves. There is none
/// where nothing was written, or where the outcome is up to the subject's way with damage.
pub(super) fn closing_holds(scenario: &Scenario) -> Option<Step> {
    let closing = scenario.closing_read()?;
    let is_damaged = |file: &File| match file {
        File::Bytes(_) => false,
        File::Table(spec) => {
            spec.raw.is_some()
                || spec.dir
                || spec
                    .members
                    .iter()
                    .flatten()
                    .any(|member| matches!(member, Member::Table(_)))
        }
    };
    let mut files = named_files(scenario).map(|(_, file)| file).chain(
        scenario
            .steps
            .iter()
            .flat_map(|step| step.written().map(|(_, file)| file)),
    );
    if !scenario.steps.iter().any(operation::may_write)
        || !record::is_strict(scenario.store())
        || files.any(is_damaged)
    {
        return None;
    }
    let as_holds = |outcome: Alternative| {
        let rows = outcome
            .expect
            .rows
            .clone()
            .filter(|_| outcome.expect.statuses() == [0])?;
        Some(Alternative {
            name: Some("on disk".into()),
            draft: None,
            expect: Expect {
                holds: Some(rows),
                ..Expect::default()
            },
        })
    };
    Some(Step {
        either: closing
            .outcomes()
            .into_iter()
            .map(as_holds)
            .collect::<Option<_>>()?,
        ..Step::default()
    })
}

/// A scenario's steps, with its closing `read`.
pub(super) fn all_steps(scenario: &Scenario) -> Vec<Step> {
    scenario
        .steps
        .iter()
        .cloned()
        .chain(scenario.closing_read())
        .collect()
}

/// Other steps on the files of a scenario, with no closing `read`.
pub(super) fn with_steps(scenario: &Scenario, steps: Vec<Step>) -> Scenario {
    Scenario {
        store: scenario.store.clone(),
        log: scenario.log.clone(),
        files: scenario.files.clone(),
        steps,
        ..Scenario::default()
    }
}

/// Changes each of a step's expectations.
pub(super) fn adapt(step: &mut Step, change: impl FnMut(&mut Expect)) {
    let alternatives = step.either.iter_mut().map(|outcome| &mut outcome.expect);
    std::iter::once(&mut step.expect)
        .chain(alternatives)
        .chain(&mut step.should)
        .for_each(change);
}
