//! The forms that one case takes: its variants, codecs, parts and cuts.

mod cuts;
mod variant;

use std::collections::BTreeSet;

use crate::scenario::{Codec, DEFAULT_STORE, Family, Feature, File, Scenario, Step};
use wireproof_vectors::{Bytes, Class};

pub(super) use cuts::Cut;

use super::derived::all_steps;
use super::operation;
use crate::record::{self, VARIANTS};

/// The most places at which a log is split into parts.
const MOST_SPLITS: usize = 8;

/// One member of a case's families. The default is the case as it is written.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Form {
    /// An index into [`VARIANTS`].
    pub variant: usize,
    /// The store's compression suffix.
    pub suffix: Option<&'static str>,
    /// The offsets at which new parts begin.
    pub splits: Vec<usize>,
    pub cut: Option<Cut>,
}

/// Every member of a case, the plainest first.
pub(super) fn forms(scenario: &Scenario, class: Class) -> Vec<Form> {
    let families = scenario
        .families
        .clone()
        .unwrap_or_else(|| usual_families(scenario, class));
    let has = |family| families.contains(&family);
    let log = plain_log(scenario);

    let variants: Vec<usize> = (0..VARIANTS.len())
        .filter(|&index| index == 0 || (has(Family::Variants) && variant::fits(scenario, index)))
        .collect();
    let has_members = matches!(&scenario.log, Some(File::Table(spec)) if spec.members.is_some());
    let compressed = Codec::SUFFIXES.iter().map(|&(suffix, _)| Some(suffix));
    let is_compressed = has_members || Codec::of(scenario.store()).is_some();
    let plain = (!(is_compressed && has(Family::Codecs))).then_some(None);
    let suffixes: Vec<_> = plain
        .into_iter()
        .chain(compressed.clone().filter(|_| has(Family::Codecs)))
        .collect();
    let splits = if has(Family::Parts) {
        splits(&log)
    } else {
        Vec::new()
    };

    let mut forms = Vec::new();
    for &variant in &variants {
        for &suffix in &suffixes {
            let form = Form {
                variant,
                suffix,
                ..Form::default()
            };
            // A codec's second name says nothing new in company with the other families.
            if suffix.is_some() && !form.has_main_suffix() {
                forms.extend((variant == 0).then_some(form));
                continue;
            }
            forms.push(form.clone());
            forms.extend(splits.iter().map(|splits| Form {
                splits: splits.clone(),
                ..form.clone()
            }));
            let cuts = (0..log.len()).filter(|_| has(Family::Cuts));
            forms.extend(cuts.map(|at| Form {
                cut: Some(Cut::Text(at)),
                ..form.clone()
            }));
        }
    }
    for suffix in compressed
        .take(Codec::MAIN.len())
        .filter(|_| has(Family::MemberCuts))
    {
        let length: usize = cuts::members(&log, suffix).iter().map(Vec::len).sum();
        forms.extend((1..length).map(|at| Form {
            suffix,
            cut: Some(Cut::Compressed(at)),
            ..Form::default()
        }));
    }
    forms
}

fn usual_families(scenario: &Scenario, class: Class) -> Vec<Family> {
    let steps = all_steps(scenario);
    let is_portable = |step| operation::is_plain(step) && !operation::prints_tabs(step);
    if scenario.store.is_some()
        || !scenario.files.is_empty()
        || scenario.served
        || !steps.iter().all(is_portable)
    {
        return Vec::new();
    }
    let names_files = steps.iter().any(|step| {
        step.changes_files() || step.expectations().any(|expect| !expect.after.is_empty())
    });
    let has_plain_log = matches!(scenario.log, Some(File::Bytes(_)));
    let compacts = steps
        .iter()
        .any(|step| operation::is_one_of(step, &["scrub", "clear"]));
    // What an append does to a torn tail inside a member is a matter for cases of its own.
    let log = plain_log(scenario);
    let mends_tail = record::committed(&log) != log && steps.iter().any(operation::may_write);
    let is_packable = !names_files && !mends_tail && (has_plain_log || scenario.log.is_none());
    let chosen = [
        (Family::Variants, class != Class::Handler),
        (
            Family::Codecs,
            matches!(class, Class::Reader | Class::Writer) && is_packable,
        ),
        (
            Family::Parts,
            class == Class::Reader && !names_files && has_plain_log && !compacts,
        ),
    ];
    chosen
        .into_iter()
        .filter_map(|(family, applies)| applies.then_some(family))
        .collect()
}

fn plain_log(scenario: &Scenario) -> Vec<u8> {
    match &scenario.log {
        Some(File::Bytes(log)) => log.to_vec(),
        _ => Vec::new(),
    }
}

fn splits(log: &[u8]) -> Vec<Vec<usize>> {
    // These two mean something else at the head of a part.
    let has =
        |piece: &str| memchr::memmem::find(&log.to_ascii_lowercase(), piece.as_bytes()).is_some();
    if has("\n\u{feff}") || has("#_snapshot_#") {
        return Vec::new();
    }
    let ends: Vec<usize> = memchr::memchr_iter(b'\n', log).map(|at| at + 1).collect();
    let in_two = ends
        .iter()
        .step_by(ends.len().div_ceil(MOST_SPLITS).max(1))
        .map(|&end| vec![end]);
    in_two
        .chain((ends.len() > 2).then(|| vec![ends[0], ends[ends.len() - 2]]))
        .collect()
}

/// The optional features without which a scenario can't be run, whatever its form.
pub(super) fn needs(scenario: &Scenario) -> BTreeSet<Feature> {
    let mut needs: BTreeSet<Feature> = scenario.needs.iter().copied().collect();
    if scenario.served
        || scenario
            .steps
            .iter()
            .any(|step| step.send.is_some() || step.race.is_some() || !step.inspect.is_empty())
    {
        needs.insert(Feature::Handler);
    }
    // The `codecs` family chooses the store's suffix itself, and raw bytes need be in no codec.
    let varies = scenario
        .families
        .iter()
        .flatten()
        .any(|&family| family == Family::Codecs);
    let is_raw = |file: &File| matches!(file, File::Table(spec) if spec.raw.is_some());
    let store = scenario
        .store
        .iter()
        .filter(|_| !varies && !scenario.log.as_ref().is_some_and(is_raw));
    let changes = scenario.steps.iter().flat_map(Step::written);
    let files = scenario
        .files
        .iter()
        .chain(changes)
        .filter(|(_, file)| !is_raw(file));
    let names = store
        .chain(files.map(|(name, _)| name))
        .chain(scenario.steps.iter().flat_map(|step| &step.store));
    needs.extend(names.filter_map(|name| Codec::of(name)).map(Codec::feature));
    needs
}

impl Form {
    /// The codec that this form needs.
    pub(super) fn feature(&self) -> Option<Feature> {
        self.suffix.and_then(Codec::of).map(Codec::feature)
    }

    /// Whether it is compressed under a codec's usual suffix.
    pub(super) fn has_main_suffix(&self) -> bool {
        let main = &Codec::SUFFIXES[..Codec::MAIN.len()];
        main.iter().any(|&(suffix, _)| Some(suffix) == self.suffix)
    }

    /// This form with just one of its departures from the plain case, for each that it has.
    pub(super) fn departures(&self) -> Vec<Self> {
        let plain = Self {
            cut: self.cut,
            ..Self::default()
        };
        let each = [
            Self {
                variant: self.variant,
                ..plain.clone()
            },
            Self {
                suffix: self.suffix,
                ..plain.clone()
            },
            Self {
                splits: self.splits.clone(),
                ..plain.clone()
            },
        ];
        each.into_iter().filter(|form| *form != plain).collect()
    }

    /// The rule that makes this form mean the same as the plain case, where just one does.
    pub(super) fn rule(&self) -> Option<&'static str> {
        match (
            self.variant != 0,
            self.suffix.is_some(),
            !self.splits.is_empty(),
            self.cut,
        ) {
            (true, false, false, None) => Some("§5.1"),
            (false, true, false, None) => Some("§16.1"),
            (false, false, true, None) => Some("§17.4"),
            _ => None,
        }
    }

    /// A few words for each departure.
    pub(super) fn describe(&self) -> Vec<String> {
        let words = [
            (self.variant != 0).then(|| format!("as .{}", VARIANTS[self.variant].0)),
            self.suffix.map(|suffix| format!("compressed as .{suffix}")),
            (!self.splits.is_empty()).then(|| format!("in {} parts", self.splits.len() + 1)),
            self.cut
                .map(|(Cut::Text(at) | Cut::Compressed(at))| format!("cut after byte {at}")),
        ];
        words.into_iter().flatten().collect()
    }

    /// The scenario of this member.
    pub(super) fn apply(&self, written: &Scenario) -> Scenario {
        let mut scenario = if self.variant == 0 {
            written.clone()
        } else {
            variant::transpose(written, self.variant)
        };
        let written_store = scenario
            .store
            .take()
            .unwrap_or_else(|| DEFAULT_STORE.replace("tsvz", VARIANTS[self.variant].0));
        let stem = record::stem(&written_store);
        let suffix = self.suffix.map_or_else(
            || written_store[stem.len()..].to_owned(),
            |suffix| format!(".{suffix}"),
        );
        scenario.store = Some(format!("{stem}{suffix}"));
        let log = plain_log(&scenario);
        if let Some(&first) = self.splits.first() {
            scenario.log = Some(log[..first].into());
            let ends = self.splits.iter().skip(1).copied().chain([log.len()]);
            // As text, `10` sorts before `f`.
            for ((&start, end), ordinal) in self.splits.iter().zip(ends).zip(["f", "10"]) {
                scenario.files.insert(
                    format!("{stem}.{ordinal}{suffix}"),
                    File::Bytes(Bytes::from(&log[start..end])),
                );
            }
        }
        match self.cut {
            Some(cut) => cut.scenario(scenario.store(), &log, self.suffix),
            None => scenario,
        }
    }
}
