//! Telling a capability that a codec lacks as a whole from any other `unsupported`.
//!
//! A capability is lacking only if the subject declines every plain, valid request that uses it. So
//! the answer is the same whichever cases a run holds.

use wireproof_vectors::codec::CodecCase;

use super::CodecRules;
use super::questions::{Op, Question};
use crate::capability::{self, Known};
use crate::{Implementation, Reply, Stop, Unusable};

#[derive(Default)]
pub(super) struct Capabilities {
    pub(super) known: Known,
    /// An op that answered the trivial case at the start.
    pub(super) steady: Option<Op>,
}

/// What one `unsupported` is looked into with.
pub(super) struct Inquiry<'a> {
    pub(super) rules: &'a dyn CodecRules,
    pub(super) capabilities: &'a Capabilities,
    pub(super) case: &'a CodecCase,
    pub(super) implementation: &'a mut dyn Implementation,
}

impl Inquiry<'_> {
    /// All that the subject lacks of what `op` of the case needs. Nothing means that it had no excuse.
    pub(super) fn lacking(&mut self, op: &str) -> Result<Vec<String>, Unusable> {
        let mut lacking = Vec::new();
        if self.lacks(&capability::op(op), &[op], |_| true)? {
            lacking.push(capability::op(op));
        }
        let ops = Vec::from_iter(Op::offered(self.implementation).into_iter().map(Op::name));
        let rules = self.rules;
        for chain in rules.capabilities(self.case) {
            for name in chain {
                let uses = |shape: &CodecCase| rules.capabilities(shape).concat().contains(&name);
                if self.lacks(&name, &ops, uses)? {
                    lacking.push(name);
                    break;
                }
            }
        }
        Ok(lacking)
    }

    fn lacks(
        &mut self,
        name: &str,
        ops: &[&str],
        uses: impl Fn(&CodecCase) -> bool,
    ) -> Result<bool, Unusable> {
        let (rules, capabilities) = (self.rules, self.capabilities);
        capabilities.known.lacks(name, || {
            let shapes = rules.shapes(self.case).into_iter().filter(uses);
            let mut was_asked = false;
            for plain in shapes.filter_map(|shape| rules.plainest(shape)) {
                for op in ops {
                    if !self.declines(op, &plain)? {
                        return Ok(false);
                    }
                    was_asked = true;
                }
            }
            // One that has stopped answering altogether lacks nothing in particular.
            let has_stopped = match capabilities.steady {
                Some(op) => self.declines(op.name(), &rules.trivial())?,
                None => false,
            };
            Ok(was_asked && !has_stopped)
        })
    }

    fn declines(&mut self, op: &str, plain: &CodecCase) -> Result<bool, Unusable> {
        let fields = match Op::ALL.into_iter().find(|known| known.name() == op) {
            Some(op) => Question::plain_fields(op, self.rules, plain),
            None => self.rules.request_fields(plain),
        };
        match self.implementation.ask(op, fields) {
            Err(Stop::Unusable(unusable)) => Err(unusable),
            reply => Ok(matches!(reply, Ok(Reply::Unsupported(_)))),
        }
    }
}
