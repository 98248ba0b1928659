//! A naive TDBIN reader, written from the text. It copies freely, and notes each rule that it
//! meets and each point at which a reader has a choice.
//!
//! Only the field positions and the `Value` type come from the reference.

mod columns;
pub(crate) mod envelope;
mod json;
mod rows;
pub(crate) mod structure;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use wireproof_tdbin::Value;
use wireproof_tdbin::layout::{Layout, Types};
use wireproof_vectors::codec::Wire;

use crate::tree::{OpenForm, open_forms};
pub(crate) use json::{json, messages_json};

type Rule = &'static str;
/// The ID of an open point.
type Point = &'static str;

/// Why the model has no value for some bytes.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum NoValue {
    /// Every reader has to refuse them.
    Invalid(Invalid),
    /// A reader may refuse them, or read any value.
    Open(Point),
    /// They stand for more than the model was given room for.
    TooLarge,
}

/// The first rule that some bytes break.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Invalid {
    pub rule: Rule,
    /// A sentence on how.
    pub how: &'static str,
    /// The byte of the input for a fault of the envelope, and otherwise the word of the body.
    pub at: usize,
}

type Read<T> = Result<T, NoValue>;

fn invalid<T>(rule: Rule, how: &'static str, at: usize) -> Read<T> {
    Err(NoValue::Invalid(Invalid { rule, how, at }))
}

/// One reading of one input.
#[derive(Debug, Default)]
pub(crate) struct Model {
    /// The rules that the spelling involves, beside those of the value.
    pub rules: BTreeSet<Rule>,
    /// The points that let a reader refuse the input.
    pub open: BTreeSet<Point>,
    /// The offsets of the frames' hashes.
    pub hash_at: Vec<usize>,
    /// How many more values and unpacked words it will build.
    room: usize,
}

impl Model {
    /// As much as any written message of a case holds.
    pub const AMPLE: usize = 1 << 23;

    pub fn with_room(room: usize) -> Self {
        Self {
            room,
            ..Self::default()
        }
    }

    /// The messages of an input. A frame's hash is right if it is zero, as in a stored case.
    pub fn messages(&mut self, types: &Types, wire: Wire, input: &[u8]) -> Read<Vec<Value>> {
        let bodies = self.bodies(wire, input)?;
        let values = bodies.iter().map(|body| self.message(types, body));
        values.collect()
    }

    /// The value of a bare body.
    pub fn message(&mut self, types: &Types, body: &[u8]) -> Read<Value> {
        let has_columns = types.layout() == Layout::Columns;
        let root = structure::survey(body, has_columns, self)?.root;
        for form in open_forms(types) {
            match form {
                OpenForm::Refusable => self.open.insert("tdbin-enum-root"),
                OpenForm::NestedOption => return Err(NoValue::Open("tdbin-nested-option")),
                OpenForm::OptionalIntColumn => {
                    return Err(NoValue::Open("tdbin-optional-int-column"));
                }
                OpenForm::Unplanned => return Err(NoValue::Open("tdbin-unplanned-list")),
            };
        }
        rows::Reader::new(types, self).root(&root)
    }

    fn spend(&mut self, count: usize) -> Read<()> {
        self.room = self.room.checked_sub(count).ok_or(NoValue::TooLarge)?;
        Ok(())
    }

    fn open_if(&mut self, holds: bool, point: Point) {
        self.open.extend(holds.then_some(point));
    }

    fn rule_if(&mut self, holds: bool, rule: Rule) {
        self.rules.extend(holds.then_some(rule));
    }
}

/// Up to 128 bits, lowest first. Those past the end are zeros.
fn bits(bytes: &[u8], offset: usize, width: usize) -> u128 {
    let bit = |at: usize| bytes.get(at / 8).map_or(0, |byte| byte >> (at % 8) & 1);
    (0..width).fold(0, |bits, index| {
        bits | u128::from(bit(offset + index)) << index
    })
}

/// Whether any bit from this one on is set.
fn has_bits_from(bytes: &[u8], offset: usize) -> bool {
    (offset..8 * bytes.len()).any(|at| bits(bytes, at, 1) == 1)
}
