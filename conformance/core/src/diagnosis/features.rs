//! What an input really uses.

use std::collections::BTreeMap;

use wireproof_vectors::{Case, Catalogue, Rule};

use crate::Suite;

/// The sizes at which code tends to take another path.
const SIZES: [usize; 7] = [2, 8, 16, 64, 256, 4096, 65536];

/// A longer input is not worth the time that a suite's model takes over it.
const MOST_MODELLED: usize = 1 << 16;

/// Marks the feature of being a case about some rule.
const ABOUT: &str = "about ";

pub(super) const VALID: &str = "a valid input";
pub(super) const INVALID: &str = "an invalid input";

/// The features of a case, each with the rule that governs it.
#[derive(Clone, Debug, Default)]
pub struct Features {
    rules: BTreeMap<String, &'static str>,
    /// Those that shrinking tries to take out.
    removable: Vec<String>,
    /// Those that say only how large something is.
    sizes: Vec<String>,
    /// The bytes of its input.
    pub size: usize,
}

impl Features {
    /// Notes a feature, named so that it reads well after "all involve". Where no rule governs it, `rule` is empty.
    pub fn add(&mut self, name: impl AsRef<str>, rule: &'static str) {
        if !self.rules.contains_key(name.as_ref()) {
            self.rules.insert(name.as_ref().to_owned(), rule);
        }
    }

    /// Notes a feature if it `is_used`.
    pub fn add_if(&mut self, is_used: bool, name: &str, rule: &'static str) {
        if is_used {
            self.add(name, rule);
        }
    }

    /// Notes, if it `is_used`, a feature that shrinking tries to take out. One that stays is what the fault needs.
    pub fn add_removable(&mut self, is_used: bool, name: &str, rule: &'static str) {
        if is_used && !self.has(name) {
            self.add(name, rule);
            self.removable.push(name.to_owned());
        }
    }

    /// The same for a size, which says less of a fault than an oddity beside it does.
    pub fn add_size(&mut self, is_reached: bool, name: &str, rule: &'static str) {
        if is_reached && !self.has(name) {
            self.add(name, rule);
            self.sizes.push(name.to_owned());
        }
    }

    /// Says that shrinking cannot take any of them out of this input.
    pub fn keep_all(&mut self) {
        self.removable.clear();
        self.sizes.clear();
    }

    /// Notes each of the usual sizes that a count of `things` reaches.
    pub fn add_count(&mut self, count: usize, things: &str, rule: &'static str) {
        for size in SIZES.into_iter().take_while(|&size| size <= count) {
            self.add(format!("{size} or more {things}"), rule);
        }
    }

    /// Notes the kinds of character in a text that code tends to treat apart.
    pub fn add_characters(&mut self, text: &[u8], place: &str, rule: &'static str) {
        let has = |wanted: &[u8]| memchr::memmem::find(text, wanted).is_some();
        let kinds = [
            (!text.is_ascii(), "non-ASCII text"),
            (
                !text.is_ascii() && str::from_utf8(text).is_err(),
                "ill-formed UTF-8",
            ),
            (
                !text.is_ascii() && text.iter().any(|&byte| byte >= 0xf0),
                "a character of four bytes",
            ),
            (has("\u{feff}".as_bytes()), "U+FEFF"),
            (has(b"\0"), "a zero byte"),
            (has(b"\r"), "a carriage return"),
            (has(b"\""), "a quote"),
            (text.starts_with(b" "), "a leading space"),
            (text.ends_with(b" "), "a trailing space"),
        ];
        for (_, kind) in kinds.into_iter().filter(|(is_used, _)| *is_used) {
            self.add(format!("{kind} in {place}"), rule);
        }
    }

    /// What the suite computes, and what the case is about.
    pub(super) fn of(suite: &dyn Suite, case: &Case) -> Self {
        let mut features = suite.features(case).unwrap_or_default();
        case.rules.iter().for_each(|rule| features.add_topic(rule));
        let input = suite.input_of(case).filter(|it| it.len() <= MOST_MODELLED);
        if let Some(modelled) = input.and_then(|input| suite.with_input(case, &input)) {
            let catalogue = Catalogue::builtin(case.format);
            let mut rules = modelled.rules.iter().filter_map(|id| catalogue.rule(id));
            if modelled.body.codec().is_some_and(|it| it.reject)
                && let Some(Rule { id, .. }) = rules.next()
            {
                features.add(format!("a breach of {id}"), id);
            }
            rules.for_each(|Rule { id, .. }| features.add(id, id));
        }
        if let Some(codec) = case.body.codec() {
            let bytes = codec.input.as_ref().or(codec.value.as_ref());
            features.size = bytes.map_or(0, |bytes| bytes.to_vec().len());
            features.add_if(codec.reject, INVALID, "");
            features.add_if(!codec.reject, VALID, "");
            features.add_if(codec.input.is_none(), "a value to write", "");
        }
        features
    }

    /// Where it strikes says little of a fault that earlier requests set up.
    pub(super) fn of_history() -> Self {
        let mut features = Self::default();
        features.add("earlier requests", "");
        features
    }

    pub(super) fn add_topic(&mut self, rule: &str) {
        self.add(format!("{ABOUT}{rule}"), "");
    }

    pub(super) fn is_topic(name: &str) -> bool {
        name.starts_with(ABOUT)
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.rules.keys().map(String::as_str)
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.rules.contains_key(name)
    }

    /// The features that a rule governs, with it.
    pub(super) fn governed(&self) -> impl Iterator<Item = (&str, &'static str)> {
        let rules = self.rules.iter().filter(|(_, rule)| !rule.is_empty());
        rules.map(|(name, &rule)| (name.as_str(), rule))
    }

    pub(super) fn removable(&self) -> impl Iterator<Item = (&str, &'static str)> {
        let names = if self.removable.is_empty() {
            &self.sizes
        } else {
            &self.removable
        };
        self.governed()
            .filter(|(name, _)| names.iter().any(|it| it == name))
    }

    pub(super) fn involves(&self, rule: &str) -> bool {
        self.rules.values().any(|governing| *governing == rule)
    }

    pub(super) fn common(&self, other: &Self) -> Self {
        let mut common = self.clone();
        common.rules.retain(|name, _| other.has(name));
        common
    }
}
