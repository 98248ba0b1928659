//! What one message may spend on layout 2, whether it is being read or written.

use crate::error::{Code, Error, Result};
use crate::limits::{MAX_COLUMN_VALUES, MAX_FREE_NESTING};

#[derive(Default)]
pub(crate) struct ColumnBudget {
    values: usize,
    joins: u32,
}

impl ColumnBudget {
    /// Spends group rows or delta-block values, which word `at` stands for.
    pub fn spend(&mut self, count: usize, at: usize) -> Result<()> {
        self.values = self.values.saturating_add(count);
        // [TDBIN-COL-SAFE]
        if self.values > MAX_COLUMN_VALUES {
            let message = "group rows and delta-block values come to more than 2^26";
            return Err(
                Error::at_word(Code::AmplificationExceeded, at, message).under("TDBIN-COL-SAFE")
            );
        }
        Ok(())
    }

    /// Enters a column of lists. No pointer is followed, so the depth limit does not bound this.
    pub fn enter_lists(&mut self, at: usize) -> Result<()> {
        self.joins += 1;
        if self.joins > MAX_FREE_NESTING {
            let message = format_args!("lists in groups nest more than {MAX_FREE_NESTING} deep");
            return Err(Error::at_word(Code::NestingLimit, at, message));
        }
        Ok(())
    }

    pub fn leave_lists(&mut self) {
        self.joins -= 1;
    }
}
