//! A story while it is being made: the text so far, and what the model makes of it.

use crate::model::Model;
use crate::record::Dialect;
use crate::scenario::Marker;
use arbitrary::Unstructured;
use wireproof_vectors::Draft;

use super::pieces::{self, Word};
use super::{Needs, Scope};
use wireproof_core::fuzz::Choose;

const KEYS: usize = 5;

/// The model's reading of some parts, with ill-formed UTF-8 replaced.
pub fn replay(parts: &[impl AsRef<[u8]>], dialect: Dialect) -> Model {
    let parts: Vec<String> = parts
        .iter()
        .map(|part| String::from_utf8_lossy(part.as_ref()).into_owned())
        .collect();
    Model::replay(
        &parts,
        dialect.delimiter,
        dialect.draft.unwrap_or(Draft::Original),
    )
}

pub(super) struct State<'a> {
    pub scope: &'a Scope,
    pub dialect: Dialect,
    /// Every committed line so far, whichever part it is in.
    pub text: Vec<u8>,
    pub rules: Vec<&'static str>,
    /// Whether a tool may decline to rewrite the store.
    pub resists_rewriting: bool,
    /// A few keys, so that lines and operations keep meeting on them.
    keys: [Word; KEYS],
    /// Every key that has been live, by first appearance.
    ever_live: Vec<Vec<u8>>,
}

impl<'a> State<'a> {
    pub(super) fn new(scope: &'a Scope, delimiter: u8, u: &mut Unstructured<'_>) -> Self {
        Self {
            scope,
            dialect: Dialect {
                delimiter,
                draft: scope.draft,
            },
            text: Vec::new(),
            rules: Vec::new(),
            resists_rewriting: false,
            keys: std::array::from_fn(|index| pieces::key(&mut u.part(8), scope, index)),
            ever_live: Vec::new(),
        }
    }

    pub(super) fn model(&self) -> Model {
        replay(&[&self.text], self.dialect)
    }

    pub(super) fn is_on(&self, marker: Marker) -> bool {
        self.model().marker(marker) == [b"true"]
    }

    pub(super) fn note(&mut self, rules: &[&'static str]) {
        for rule in rules {
            if !self.rules.contains(rule) {
                self.rules.push(rule);
            }
        }
    }

    pub(super) fn key(&self, u: &mut Unstructured<'_>) -> Word {
        self.keys[u.below(KEYS)].clone()
    }

    /// Adds whole lines, unless the order of the rows would then be open: the original draft lets a key
    /// that is deleted and set again keep its place or go last.
    pub(super) fn append(&mut self, lines: &[u8]) -> bool {
        let length = self.text.len();
        self.text.extend(lines);
        if self.scope.allows(Needs::Settled) {
            return true;
        }
        let mut ever_live = self.ever_live.clone();
        let mut live = Vec::new();
        for end in (length..self.text.len()).filter(|&at| self.text[at] == b'\n') {
            live = replay(&[&self.text[..=end]], self.dialect)
                .rows()
                .into_iter()
                .map(|mut row| row.swap_remove(0))
                .collect();
            let new: Vec<_> = live
                .iter()
                .filter(|key| !ever_live.contains(key))
                .cloned()
                .collect();
            ever_live.extend(new);
        }
        let is_fixed = ever_live.iter().filter(|key| live.contains(key)).eq(&live);
        if is_fixed {
            self.ever_live = ever_live;
        } else {
            self.text.truncate(length);
        }
        is_fixed
    }
}
