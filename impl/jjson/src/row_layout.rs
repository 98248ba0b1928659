//! Where rows and columns lie by arithmetic, which lets a lazy reader go straight to them.

use std::ops::Range;

use crate::{Code, Column, Error, Kind, Result};

/// The shortest list value with its length line: `2\n0\n`.
const EMPTY_LIST_BYTES: usize = 4;

/// What a schema alone tells of its rows. Sums saturate, as no input is that long.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct RowLayout {
    /// Where each column starts in a row, up to and including the first list.
    offsets: Vec<usize>,
    shortest_row: usize,
    strided: bool,
}

impl RowLayout {
    pub(crate) fn of(columns: &[Column<'_>]) -> Self {
        let (mut offsets, mut length, mut strided) = (Vec::new(), 0usize, true);
        for column in columns {
            if strided {
                offsets.push(length);
            }
            strided &= matches!(column.kind(), Kind::Sized(..));
            length = length.saturating_add(match column.kind() {
                Kind::Sized(_, size) => size.bytes(),
                Kind::List(_) => EMPTY_LIST_BYTES,
            });
        }
        Self {
            offsets,
            shortest_row: length.saturating_add(1),
            strided,
        }
    }

    #[inline]
    pub(crate) fn stride(&self) -> Option<usize> {
        self.strided.then_some(self.shortest_row)
    }

    /// The last column at or before `index` that has a fixed place in the row, and that place.
    pub(crate) fn fixed_offset(&self, index: usize) -> (usize, usize) {
        let index = index.min(self.offsets.len() - 1);
        (index, self.offsets[index])
    }

    /// Checks that so many rows can be what these bytes hold.
    #[inline]
    pub(crate) fn check_fit(&self, count: usize, bytes: Range<usize>) -> Result<()> {
        let (least, present) = (count.saturating_mul(self.shortest_row), bytes.len());
        let exact = self.strided || count == 0;
        // [JJSON-COUNT-MATCH]
        if least > present || (exact && least < present) {
            return Err(misfit(least, bytes));
        }
        Ok(())
    }
}

#[cold]
fn misfit(least: usize, bytes: Range<usize>) -> Error {
    let present = bytes.len();
    let relation = if least > present { "more" } else { "fewer" };
    let detail = format!("its rows take {relation} than the {present} bytes that follow");
    Error::new(Code::CountMismatch, detail).at(bytes.start)
}
