//! What oracles and generators note about the inputs that they see.

use std::collections::BTreeSet;

const RECENT: usize = 256;

/// The rules exercised by all inputs so far, and some facts about the current one.
#[derive(Debug)]
pub struct Probe {
    rules: BTreeSet<String>,
    /// Literals already in `rules`, by address. Comparing text on every input would slow a fuzzer
    /// and fill its table of interesting comparisons with rule IDs.
    recent: [&'static str; RECENT],
    useful: bool,
    size: usize,
}

impl Default for Probe {
    fn default() -> Self {
        Self {
            rules: BTreeSet::new(),
            recent: [""; RECENT],
            useful: false,
            size: 0,
        }
    }
}

impl Probe {
    /// Notes that this input really puts a rule to the test. The ID is spelled as in the catalogue.
    pub fn rule(&mut self, id: &'static str) {
        let slot = id.as_ptr().addr() % RECENT;
        if !std::ptr::eq(self.recent[slot], id) {
            self.recent[slot] = id;
            self.rules([id]);
        }
    }

    /// Like [`Self::rule`], for IDs that are not literals, such as those of a generated case.
    pub fn rules(&mut self, ids: impl IntoIterator<Item = impl AsRef<str>>) {
        for id in ids {
            if !self.rules.contains(id.as_ref()) {
                self.rules.insert(id.as_ref().to_owned());
            }
        }
    }

    /// Notes that this input got past the first checks, to the code that the target is about.
    pub fn useful(&mut self) {
        self.useful = true;
    }

    /// Notes that this input stands for so many bytes, which its bounds then go by. Only a
    /// generator or a model may say so, never the code under test.
    pub fn stands_for(&mut self, bytes: usize) {
        self.size = self.size.max(bytes);
    }

    /// Whether the latest input was useful.
    pub fn was_useful(&self) -> bool {
        self.useful
    }

    /// The rules that any input has exercised.
    pub fn rules_seen(&self) -> impl ExactSizeIterator<Item = &str> {
        self.rules.iter().map(String::as_str)
    }

    pub(crate) fn begin(&mut self, size: usize) {
        (self.useful, self.size) = (false, size);
    }

    /// The size that the bounds of the latest input go by.
    pub fn size(&self) -> usize {
        self.size
    }
}
