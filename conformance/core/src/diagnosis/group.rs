//! Which failures are one fault, and which rule that breaks.
//!
//! A group claims that inputs with its common features fail. Its cost is the length of that claim:
//! a fixed price, and what it takes to say which of the cases with those features did fail. Two
//! groups become one where that is cheaper. So failures join over a feature that few passing cases
//! have, and stay apart where all that they share is commonplace.

use std::collections::{BTreeMap, BTreeSet};

use super::evidence::{Evidence, LEAST_EVIDENCE};
use super::features::{Features, INVALID, VALID};
use super::witness::Witness;
use crate::Outcome;

/// The price of one more fault, in nats.
const FAULT: f64 = 7.0;
/// The price of one fault showing in two ways.
const OTHER_SYMPTOM: f64 = 2.0;
/// The price of one fault seeming to break two rules.
const OTHER_RULE: f64 = 1.0;
/// What two groups with one rule are forgiven on joining, if they have a symptom in common or their
/// inputs are all valid or all invalid.
const SAME_RULE: f64 = 12.0;

/// The least gain of a join in each round, and what one rule is worth in it. The surest joins come
/// first, so that a failure goes to the fault that explains it best. A lone failure's rule is often
/// only where the fault surfaced, so it counts once the features have had their say.
const ROUNDS: [(f64, f64); 4] = [
    (FAULT - 0.5, 0.0),
    (FAULT / 2.0, 0.0),
    (FAULT / 2.0, SAME_RULE),
    (0.0, SAME_RULE),
];

/// Failures that are taken for one fault.
pub(super) struct Group<'a> {
    pub members: Vec<&'a Witness>,
    pub rule: String,
    common: Features,
    symptoms: BTreeSet<(Outcome, &'a str)>,
    cost: f64,
}

pub(super) fn groups<'a>(witnesses: &'a [Witness], evidence: &Evidence) -> Vec<Group<'a>> {
    let mut groups = Vec::from_iter(witnesses.iter().map(|it| Group::of(it, evidence)));
    if witnesses.len() + evidence.count < LEAST_EVIDENCE {
        // Among a handful of cases, every feature is rare.
        let is_alike = |a: &Group, b: &Group| a.rule == b.rule && a.symptoms == b.symptoms;
        groups = join(groups, evidence, |a, b| is_alike(a, b).then_some(0.0));
    } else {
        for (least_gain, same_rule) in ROUNDS {
            let gain = |a: &Group<'a>, b: &Group<'a>| {
                Some(a.gain(b, evidence, same_rule)).filter(|it| *it > least_gain)
            };
            let mut before = usize::MAX;
            while groups.len() < before {
                before = groups.len();
                groups.sort_by_key(|group| std::cmp::Reverse(group.members.len()));
                groups = join(groups, evidence, gain);
                groups
                    .iter_mut()
                    .for_each(|it| it.rule = it.likeliest_rule(evidence));
            }
        }
    }
    for group in &mut groups {
        group.members.sort_by_key(|witness| witness.place);
    }
    groups.sort_by_key(|group| group.members[0].place);
    groups
}

/// Joins each group to the earlier one with which it gains the most.
fn join<'a>(
    groups: Vec<Group<'a>>,
    evidence: &Evidence,
    gain: impl Fn(&Group<'a>, &Group<'a>) -> Option<f64>,
) -> Vec<Group<'a>> {
    let mut joined: Vec<Group<'a>> = Vec::new();
    for group in groups {
        let gains = joined
            .iter_mut()
            .rev()
            .filter_map(|it| Some((gain(it, &group)?, it)));
        match gains.max_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((_, best)) => best.absorb(group, evidence),
            None => joined.push(group),
        }
    }
    joined
}

/// The logarithm of the number of ways in which `failed` cases could lie among these.
fn surprise(failed: usize, passed: usize) -> f64 {
    let (fewer, more) = (failed.min(passed), failed.max(passed));
    let step = |index: usize| ((more + index) as f64 / index as f64).ln();
    (1..=fewer).map(step).sum()
}

impl<'a> Group<'a> {
    fn of(witness: &'a Witness, evidence: &Evidence) -> Self {
        let mut group = Self {
            members: vec![witness],
            rule: String::new(),
            common: witness.features.clone(),
            symptoms: BTreeSet::from([witness.symptom()]),
            cost: surprise(1, evidence.passes(&witness.features)),
        };
        group.rule = group.likeliest_rule(evidence);
        group
    }

    fn gain(&self, other: &Self, evidence: &Evidence, same_rule: f64) -> f64 {
        let has_its_rule = self.rule == other.rule;
        // A missed SHOULD must not take the blame for a broken MUST.
        if self.only_warns() != other.only_warns() && !has_its_rule {
            return f64::NEG_INFINITY;
        }
        let common = self.common.names().filter(|name| other.common.has(name));
        let failed = self.members.len() + other.members.len();
        let saved = FAULT + self.cost + other.cost - surprise(failed, evidence.passes_with(common));
        let differs = self.symptoms.is_disjoint(&other.symptoms);
        // One routine often serves both the reading and the writing of a value.
        let both_have = |name| self.common.has(name) && other.common.has(name);
        let is_akin = has_its_rule && (!differs || both_have(VALID) || both_have(INVALID));
        let price = f64::from(differs) * OTHER_SYMPTOM + f64::from(!has_its_rule) * OTHER_RULE;
        saved + f64::from(is_akin) * same_rule - price
    }

    fn only_warns(&self) -> bool {
        self.symptoms
            .iter()
            .all(|symptom| symptom.0 == Outcome::Warn)
    }

    fn absorb(&mut self, other: Self, evidence: &Evidence) {
        self.members.extend(other.members);
        self.symptoms.extend(other.symptoms);
        self.common = self.common.common(&other.common);
        self.cost = surprise(self.members.len(), evidence.passes(&self.common));
    }

    /// The rule that most of its cases are about, and whose features foretell a failure best.
    fn likeliest_rule(&self, evidence: &Evidence) -> String {
        let is_innocent = |witness: &Witness, rule: &str| {
            let is_explained = witness.is_shrunk && evidence.is_conclusive(&witness.features);
            let is_absent = evidence.can_show(rule) && !witness.features.involves(rule);
            witness.lead() != Some(rule)
                && (witness.cleared.contains(&rule) || is_explained && is_absent)
        };
        // A rule that the judge holds every one of them against needs no weighing.
        let judged = &self.members[0].suspects[1];
        let agrees = |it: &&Witness| it.suspects[1] == *judged && !is_innocent(it, judged);
        if self.members.iter().all(agrees) {
            return judged.clone();
        }
        let failed = self.members.len() as f64;
        // For each rule, the share of the cases with its most telling feature that are in this group.
        let mut telling: BTreeMap<&str, f64> = BTreeMap::new();
        let mut votes: BTreeMap<&str, f64> = BTreeMap::new();
        for (name, rule) in self.common.governed() {
            let share = failed / (failed + evidence.passes_with([name]) as f64);
            let best = telling.entry(rule).or_default();
            *best = best.max(share);
            // That the model passed through a rule is too little to accuse it.
            if name != rule {
                let vote = votes.entry(rule).or_default();
                *vote = vote.max(share * failed / 2.0);
            }
        }
        for witness in &self.members {
            let trust = if witness.has_only_a_topic { 0.5 } else { 1.0 };
            for (rule, weight) in witness.suspects.iter().zip([0.4, 0.6]) {
                let trust = if is_innocent(witness, rule) {
                    0.002
                } else {
                    trust
                };
                *votes.entry(rule).or_default() += trust * weight;
            }
        }
        let score = |(rule, votes): &(&str, f64)| {
            let telling = telling.get(rule).copied().unwrap_or(0.0);
            votes * (1.0 + 3.0 * telling.sqrt())
        };
        let likeliest = votes
            .into_iter()
            .max_by(|a, b| score(a).total_cmp(&score(b)));
        likeliest.map_or_else(String::new, |(rule, _)| rule.to_owned())
    }

    /// The failure to show: no mere warning, with the smallest input.
    pub fn smallest(&self) -> &'a Witness {
        let order = |it: &&&Witness| {
            let is_warning = it.result.verdict.outcome == Outcome::Warn;
            let is_aside = !it.is_shrunk && it.result.main_rule() != self.rule;
            (is_warning, is_aside, it.features.size)
        };
        self.members
            .iter()
            .min_by_key(order)
            .expect("a group has a member")
    }

    /// The few common features that rule out most of the passing cases.
    pub fn telling_features(&self, evidence: &Evidence) -> Vec<String> {
        let mut chosen: Vec<&str> = Vec::new();
        let mut passes = evidence.count;
        while chosen.len() < 3 && self.members.len() > 1 {
            let names = self.common.names().filter(|name| !Features::is_topic(name));
            let with = |name| (evidence.passes_with([&chosen[..], &[name]].concat()), name);
            match names.map(with).min() {
                Some((fewer, name)) if 2 * fewer < passes => {
                    passes = fewer;
                    chosen.push(name);
                }
                _ => break,
            }
        }
        chosen.into_iter().map(str::to_owned).collect()
    }
}
