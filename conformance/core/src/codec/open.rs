//! What models share in making a case of any bytes.

use serde_json::Value;
use wireproof_vectors::codec::{Allowed, CodecCase};

/// Whether a value is shallow enough for the usual JSON parsers, inside a request or a reply.
pub fn is_printable(value: &Value) -> bool {
    fn fits(value: &Value, levels: usize) -> bool {
        match value {
            Value::Array(items) => levels > 0 && items.iter().all(|it| fits(it, levels - 1)),
            Value::Object(fields) => levels > 0 && fields.values().all(|it| fits(it, levels - 1)),
            _ => true,
        }
    }
    fits(value, 64)
}

/// Lets a reader refuse the input, or else give the case's value.
pub fn allow_refusal(case: &mut CodecCase) {
    let refusal = Allowed {
        reject: true,
        ..Allowed::default()
    };
    case.either = vec![Allowed::default(), refusal];
}

/// Lets a reader refuse the input or give any value. One that `may_be_deep` is not asked for.
pub fn allow_anything(case: &mut CodecCase, may_be_deep: bool) {
    (case.value, case.unprintable) = (None, may_be_deep);
    allow_refusal(case);
}
