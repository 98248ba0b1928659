//! Finding which of a step's allowed outcomes came about.

use std::collections::{BTreeMap, BTreeSet};

use crate::scenario::{Alternative, Step};
use wireproof_core::Failure;
use wireproof_vectors::Draft;

use crate::judge::check::{Checked, Evidence};

/// What a passing scenario showed.
#[derive(Default)]
pub(crate) struct Findings {
    /// For each set of names on offer, those that have fitted every time, in the case's order.
    choices: BTreeMap<BTreeSet<String>, Vec<String>>,
    /// The draft whose answer was given where the two differ.
    pub follows: Option<Draft>,
    /// The first SHOULD that was missed.
    pub warning: Option<Box<Failure>>,
}

impl Findings {
    /// The outcome seen at each choice.
    pub(crate) fn seen(&self) -> impl Iterator<Item = &String> {
        self.choices
            .iter()
            .filter(|(offered, _)| offered.len() > 1)
            .filter_map(|(_, fitting)| fitting.first())
    }

    pub(super) fn choose(&mut self, step: &Step, evidence: &Evidence<'_>) -> Checked {
        let mut allowed = step.outcomes();
        let offered: BTreeSet<String> = allowed
            .iter()
            .map(|outcome| outcome.name().to_owned())
            .collect();
        let pinned = evidence.dialect.draft;
        allowed.retain(|outcome| {
            pinned.is_none() || outcome.draft.is_none() || outcome.draft == pinned
        });
        if let Some(so_far) = self.choices.get(&offered) {
            allowed.retain(|outcome| so_far.iter().any(|name| name == outcome.name()));
        }
        let fitting: Vec<_> = allowed
            .iter()
            .filter(|outcome| evidence.must(&outcome.expect).is_ok())
            .collect();
        let Some(first) = fitting.first() else {
            return Err(nearest_miss(&allowed, evidence));
        };
        if fitting.iter().all(|outcome| outcome.draft == first.draft) {
            self.follows = self.follows.or(first.draft);
        }
        self.choices.insert(
            offered,
            fitting
                .iter()
                .map(|outcome| outcome.name().to_owned())
                .collect(),
        );
        Ok(())
    }
}

fn nearest_miss(allowed: &[Alternative], evidence: &Evidence<'_>) -> Box<Failure> {
    let nearest = allowed
        .iter()
        .find(|outcome| evidence.status(&outcome.expect).is_ok())
        .or(allowed.first());
    let Some(mut failure) = nearest.and_then(|outcome| evidence.must(&outcome.expect).err()) else {
        return Box::new(Failure::new(
            "has no allowed outcome",
            "the case allows no outcome under this draft",
        ));
    };
    let names: BTreeSet<&str> = allowed.iter().map(Alternative::name).collect();
    if let Some(nearest) = nearest.filter(|_| names.len() > 1) {
        let names = Vec::from_iter(names).join("; ");
        failure.message += &format!(
            ", for the outcome \"{}\"; no allowed outcome fits ({names})",
            nearest.name()
        );
    }
    failure
}
