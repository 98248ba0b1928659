//! Values as JSON.
//!
//! | Type | JSON |
//! |---|---|
//! | `Bool`, `String`, `List`, a record | The JSON one; a record is an object |
//! | `Unit` | `{}` |
//! | `Int`, `DateTime` | A decimal string; a plain integer is read too |
//! | `Float` | A number, or `"-0"`, `"NaN"`, `"Infinity"`, `"-Infinity"` |
//! | `Bytes` | Hex |
//! | `Uuid`, `Decimal` | Their text |
//! | `Option<T>` | `null` or the value; `[x]` for `Some(x)` where `T` is an `Option` too |
//! | A variant | `"Cash"`, `{"Card": {"last4": "0042"}}` or `{"Split": [a, b]}` |

mod codec;
mod print;
mod read;
mod refusal;
mod scalars;

use crate::layout::{Kind, TypeId, Types};
use crate::limits::{MAX_DEPTH, MAX_FREE_NESTING};
pub(crate) use print::Json;
pub(crate) use scalars::uuid_text;

/// No message decodes to JSON that nests deeper.
const MAX_NESTING: u32 = 3 * (MAX_DEPTH + MAX_FREE_NESTING);

/// Whether `null` is a value of this type.
#[inline]
fn is_option(types: &Types, ty: TypeId) -> bool {
    match &types[ty].kind {
        Kind::Option(_) => true,
        Kind::Union(union) => union.is_option,
        _ => false,
    }
}
