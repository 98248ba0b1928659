//! The handler of another implementation does not say which draft it follows, so it is only used
//! for what both agree on.

use super::Pointer;
use super::response::Response;
use crate::dialect::is_white;
use crate::{Dialect, Operation};

/// Whether `request` does the same to a store of this dialect under either draft.
pub(super) fn can_take(request: &str, operation: &Operation, dialect: Dialect) -> bool {
    let is_padded = |field: &str| field.ends_with(is_white) || field.ends_with("<sep>");
    let names_padded_key =
        !matches!(operation, Operation::Set(_)) && request.split(['\t', '\n']).any(is_padded);
    !dialect.loose && !names_padded_key && !request.contains('\u{FEFF}') && drafts_agree_on(request)
}

/// Whether the rows of a response depend on a draft that its handler has not named.
pub(super) fn is_ambiguous(response: &Response, handler: &Pointer) -> bool {
    handler.dialect.is_none() && !drafts_agree_on(&response.output)
}

fn drafts_agree_on(text: &str) -> bool {
    !text.contains(['\r', '\0']) && !text.contains("CR>") && !text.contains("NUL>")
}
