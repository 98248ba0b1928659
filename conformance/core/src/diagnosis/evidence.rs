//! What the cases that passed say of a subject.

use std::collections::{HashMap, HashSet};

use super::features::{Features, INVALID};

/// With fewer passing cases, it says nothing that none of them has some feature.
pub(super) const LEAST_EVIDENCE: usize = 50;

#[derive(Default)]
pub(super) struct Evidence {
    pub count: usize,
    /// For each feature, a bit for each passing case.
    users: HashMap<String, Vec<u64>>,
    /// The rules that govern a feature of any valid input.
    governing: HashSet<&'static str>,
}

impl Evidence {
    pub fn add(&mut self, features: &Features) {
        for name in features.names() {
            let bits = self.users.entry(name.to_owned()).or_default();
            bits.resize(self.count / 64 + 1, 0);
            bits[self.count / 64] |= 1 << (self.count % 64);
        }
        self.count += 1;
        if !features.has(INVALID) {
            let rules = features.governed().map(|(_, rule)| rule);
            self.governing.extend(rules);
        }
    }

    /// Whether the features of a valid input can show that it involves this rule.
    pub fn can_show(&self, rule: &str) -> bool {
        self.governing.contains(rule)
    }

    /// How many passing cases have all of these features.
    pub fn passes(&self, features: &Features) -> usize {
        self.passes_with(features.names())
    }

    /// Whether these features alone account for a failure.
    pub fn is_conclusive(&self, features: &Features) -> bool {
        self.count >= LEAST_EVIDENCE && self.passes(features) == 0
    }

    pub fn passes_with<'a>(&self, names: impl IntoIterator<Item = &'a str>) -> usize {
        let users = |name| self.users.get(name).map_or(&[][..], Vec::as_slice);
        let mut names = names.into_iter();
        let Some(mut all) = names.next().map(|name| users(name).to_vec()) else {
            return self.count;
        };
        for bits in names.map(users) {
            all.truncate(bits.len());
            all.iter_mut()
                .zip(bits)
                .for_each(|(all, bits)| *all &= bits);
        }
        all.iter().map(|bits| bits.count_ones() as usize).sum()
    }
}
