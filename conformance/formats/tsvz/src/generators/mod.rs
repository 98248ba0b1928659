//! TSVZ stores and operations on them, with the outcomes that a naive model gives.
//!
//! ```
//! use arbitrary::Unstructured;
//! use wireproof_suite_tsvz::generators::{Scope, Story};
//!
//! let story = Story::new(&mut Unstructured::new(&[7; 2000]), &Scope::default());
//! assert!(!story.parts.is_empty() && !story.rules.is_empty());
//! ```

pub mod digests;
mod layout;
mod log;
mod operations;
mod pieces;
mod state;

use crate::record::{Dialect, Row, VARIANTS};
use crate::scenario::Feature;
use arbitrary::Unstructured;
use wireproof_vectors::Draft;

pub use layout::Part;
pub use operations::Operation;
pub use state::replay;

use state::State;
use wireproof_core::fuzz::Choose;

/// What a story may rest on.
#[derive(Clone, Debug, Default)]
pub struct Scope {
    /// The draft that the subject follows. Without one, only what both drafts require is used.
    pub draft: Option<Draft>,
    /// Whether the reference's rulings on open points may be expected.
    pub is_reference: bool,
    /// The codecs and digests that the subject has.
    pub features: Vec<Feature>,
    /// Whether to keep to `set`, `delete` and `get`, as a library may offer no more.
    pub is_library: bool,
}

/// Who has to agree for something to have one outcome.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Needs {
    /// Both drafts require it.
    Nothing,
    /// The drafts conflict.
    OneDraft,
    /// The original is silent, and the revised draft settles it.
    Settled,
    /// Only the revised draft has it.
    Revised,
    /// Both leave it open.
    Reference,
}

impl Scope {
    fn allows(&self, needs: Needs) -> bool {
        match needs {
            Needs::Nothing => true,
            Needs::OneDraft => self.draft.is_some(),
            Needs::Settled => self.is_reference || self.allows(Needs::Revised),
            Needs::Revised => self.draft == Some(Draft::Revised),
            Needs::Reference => self.is_reference,
        }
    }
}

/// A store, what is done to it, and what it then holds.
#[derive(Clone, Debug)]
pub struct Story {
    /// The store's name.
    pub store: String,
    /// How its lines are spelt.
    pub dialect: Dialect,
    /// The files to begin with, in replay order; a rotated one comes last.
    pub parts: Vec<Part>,
    /// What is done, in order.
    pub operations: Vec<Operation>,
    /// The rows in the end; none where a failing digest leaves them open.
    pub rows: Option<Vec<Row>>,
    /// The rules involved, the most particular first.
    pub rules: Vec<&'static str>,
}

/// The rules that any row involves. They come last, so that a finding is named after something rarer.
const EVERY_OPERATION: &str = "§20.2.1";
const EVERY_STORE: &str = "§3.2";

impl Story {
    /// The story that some entropy stands for.
    pub fn new(u: &mut Unstructured<'_>, scope: &Scope) -> Self {
        let mut head = u.part(96);
        let (extension, delimiter) = head.pick(&[
            VARIANTS[0],
            VARIANTS[0],
            VARIANTS[1],
            VARIANTS[2],
            VARIANTS[3],
        ]);
        let mut state = State::new(scope, delimiter, &mut head.part(40));
        if delimiter != b'\t' {
            state.note(&["§5.1"]);
        }
        // Lines and operations take turns, so that short entropy gives some of each.
        let mut turns: Vec<_> = (0..14)
            .map(|_| (u.part(16), u.part(16), u.part(24)))
            .collect();
        let longest = head.pick(&[3, 0, 6, 14]);
        for (first, second, _) in &mut turns {
            log::add_line(first, &mut state);
            log::add_line(second, &mut state);
        }
        let (store, parts) = layout::lay_out(&mut head, &mut state, extension);
        let mut operations = Vec::from_iter(operations::verify(&state, &parts));
        let is_open = operations.iter().any(|verify| verify.statuses == [4]);
        if !is_open {
            let mut planner =
                operations::Planner::new(&mut state, parts.len() > 1 || parts[0].name != store);
            operations.extend(
                turns
                    .into_iter()
                    .take(longest)
                    .filter_map(|(_, _, mut u)| planner.next(&mut u)),
            );
        }
        if !operations.is_empty() {
            state.note(&[EVERY_OPERATION]);
        }
        state.note(&[EVERY_STORE]);
        Self {
            store,
            dialect: state.dialect,
            parts,
            operations,
            rows: (!is_open).then(|| state.model().rows()),
            rules: state.rules,
        }
    }
}
