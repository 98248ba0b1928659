//! What decoding would allocate. The verifier adds it up before any value is built.

use crate::error::{Code, Error, Result};
use crate::layout::{TypeId, Types};
use crate::limits::{MAX_FREE_NESTING, VALUE_COST};

/// An allocator's overhead on one string.
const STRING_COST: u64 = 16;

/// A number of bytes, which saturates.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cost(pub u64);

impl Cost {
    /// The cost of a value that is too large to count, or whose defaults nest too deep to build.
    pub const PAST_ANY_LIMIT: u64 = u64::MAX;

    #[inline]
    pub fn add(&mut self, count: usize, each: u64) {
        self.0 = self.0.saturating_add(each.saturating_mul(count as u64));
    }

    /// Adds `count` strings of `bytes` bytes in all.
    #[inline]
    pub fn add_strings(&mut self, count: usize, bytes: usize) {
        self.add(1, bytes as u64 + STRING_COST * count as u64);
    }

    pub fn check(self, memory: usize) -> Result<()> {
        if self.0 == Self::PAST_ANY_LIMIT {
            let message = format_args!(
                "null pointers stand for defaults of over {MAX_FREE_NESTING} levels, or past counting"
            );
            return Err(Error::at_word(Code::NestingLimit, 0, message));
        }
        if self.0 > memory as u64 {
            let message = format_args!(
                "the value would take {} bytes, and the memory limit leaves {memory}",
                self.0
            );
            return Err(Error::at_word(Code::MemoryLimit, 0, message));
        }
        Ok(())
    }
}

impl Types {
    /// What a decoded value of this type takes in its parent.
    pub(crate) fn own_cost(&self, id: TypeId) -> u64 {
        if self.required(id) == id {
            VALUE_COST
        } else {
            2 * VALUE_COST
        }
    }
}
