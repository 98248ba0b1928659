//! Comparing decoded values. The reference takes no part, so its faults cannot hide here.

use serde_json::Value;

/// Whether `actual` is a right spelling of `expected`.
pub(super) fn same(expected: &Value, actual: &Value) -> bool {
    match (expected, actual) {
        (Value::Number(_), Value::Number(_)) => {
            expected.as_f64().map(f64::to_bits) == actual.as_f64().map(f64::to_bits)
        }
        (Value::String(text), Value::Number(_)) => {
            text == "-0" && actual.as_f64().map(f64::to_bits) == Some((-0.0f64).to_bits())
        }
        (Value::String(expected), Value::String(actual)) if is_uuid(expected) => {
            expected.eq_ignore_ascii_case(actual)
        }
        (Value::Array(expected), Value::Array(actual)) => {
            expected.len() == actual.len()
                && expected
                    .iter()
                    .zip(actual)
                    .all(|(expected, actual)| same(expected, actual))
        }
        (Value::Object(expected), Value::Object(actual)) => {
            expected.len() == actual.len()
                && expected.iter().all(|(key, expected)| {
                    actual.get(key).is_some_and(|actual| same(expected, actual))
                })
        }
        _ => expected == actual,
    }
}

/// Some platforms print a UUID in capitals, and it is the same UUID.
fn is_uuid(text: &str) -> bool {
    text.len() == 36
        && text.split('-').map(str::len).eq([8, 4, 4, 4, 12])
        && text
            .bytes()
            .all(|byte| byte == b'-' || byte.is_ascii_hexdigit())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::same;

    #[test]
    fn floats_are_doubles_and_keys_have_no_order() {
        assert!(same(
            &json!({"a": 3, "b": "-0"}),
            &json!({"b": -0.0, "a": 3.0})
        ));
        assert!(!same(&json!(0), &json!(-0.0)));
        assert!(!same(&json!("-0"), &json!(0)));
    }

    #[test]
    fn only_a_uuid_may_change_case() {
        let uuid = "f81d4fae-7dec-11d0-a765-00a0c91e6bf6";
        assert!(same(&json!(uuid), &json!(uuid.to_uppercase())));
        assert!(!same(&json!("abc"), &json!("ABC")));
    }

    #[test]
    fn nothing_may_be_added_dropped_or_rescaled() {
        assert!(!same(&json!({"a": null}), &json!({})));
        assert!(!same(&json!({}), &json!({"a": null})));
        assert!(!same(&json!([1]), &json!([1, 1])));
        assert!(!same(&json!("1.50"), &json!("1.5")));
        assert!(!same(&json!("7"), &json!(7)));
    }
}
