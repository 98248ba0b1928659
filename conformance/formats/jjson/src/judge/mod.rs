//! What is particular to jalapenojson in judging a codec.

mod narrow;
mod values;
mod written;

use serde_json::Value;
use wireproof_core::{Failure, Implementation, Observation, Stop};
use wireproof_vectors::codec::{Allowed, CodecCase};

use values::Comparison;
use wireproof_core::codec::CodecRules;

pub(crate) struct Jjson;

impl CodecRules for Jjson {
    fn trivial(&self) -> CodecCase {
        let value = r#"{"schemas":[[{"name":"v","type":"i","size":"1"}]],"rows":[{"v":"7"}]}"#;
        CodecCase {
            input: Some("0.6\n#v:i:1\n1\n7\n".into()),
            value: Some(value.into()),
            ..CodecCase::default()
        }
    }

    fn same_value(&self, case: &CodecCase, expected: &Value, actual: &Value) -> bool {
        Comparison::of(case, expected).same_document(actual)
    }

    fn judge_written(
        &self,
        case: &CodecCase,
        allowed: &Allowed,
        read: Option<&[u8]>,
        written: &[u8],
    ) -> Result<Vec<Observation>, Box<Failure>> {
        // The model refuses some spellings that the text leaves open, so it cannot judge a copy of one.
        if may_be_refused(case) && (allowed.value.is_none() || read == Some(written)) {
            return Ok(Vec::new());
        }
        let document = written::read(written)?;
        let choices = written::check_spelling(&document)?;
        // A copy of the case's own bytes holds its value, and a large value is slow to compare.
        let is_copy = match read {
            Some(read) => case.input.is_some() && read == written,
            None => case.both_ways && case.input.as_ref().is_some_and(|it| it.to_vec() == written),
        };
        if is_copy && case.either.is_empty() {
            return Ok(choices);
        }
        match (allowed.json(), read) {
            (Some(expected), _) => written::check_value(case, &expected, &document)?,
            (None, Some(read)) if case.unprintable => {
                written::check_same_cells(&written::read(read)?, &document)?
            }
            (None, _) => {}
        }
        Ok(choices)
    }

    fn excuses_refusal(
        &self,
        case: &CodecCase,
        op: &str,
        _reason: &str,
        implementation: &mut dyn Implementation,
    ) -> Result<bool, Stop> {
        Ok(matches!(op, "encode" | "recode") && narrow::excuses(case, op, implementation)?)
    }

    fn bytes_for(&self, _case: &CodecCase, value: &Value) -> Option<Vec<u8>> {
        let encoded = wireproof_jjson::json::encode(value.to_string().as_bytes());
        encoded.and_then(|encoded| encoded.to_vec()).ok()
    }
}

fn may_be_refused(case: &CodecCase) -> bool {
    case.either.iter().any(|allowed| allowed.reject)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn document(kind: &str, size: &str, value: Value) -> Value {
        json!({"schemas": [[{"name": "v", "type": kind, "size": size}]], "rows": [{"v": value}]})
    }

    fn holding(value: &Value) -> Allowed {
        Allowed {
            value: Some(value.to_string().into()),
            ..Allowed::default()
        }
    }

    /// The rule or cause that the written bytes are blamed for.
    fn blame(value: &Value, written: &[u8]) -> Option<String> {
        let judged = Jjson.judge_written(&CodecCase::default(), &holding(value), None, written);
        judged
            .err()
            .map(|failure| failure.rule.unwrap_or(failure.cause))
    }

    fn same(expected: &Value, actual: &Value) -> bool {
        Jjson.same_value(&CodecCase::default(), expected, actual)
    }

    #[test]
    fn every_allowed_spelling_passes() {
        let answer = document("i", "4", json!("42"));
        assert_eq!(blame(&answer, b"0.6\n#v:i:4\n1\n42\0\0\n"), None);
        assert_eq!(blame(&answer, b"0.6\n#v:i:004\n01\n0042\n"), None);
        assert_eq!(blame(&answer, b"0.6\n#v:i:4\n1\n42\0\xff\n"), None);
        let hundred = document("f", "6", json!(100));
        assert_eq!(blame(&hundred, b"0.6\n#v:f:6\n1\n1.0E+2\n"), None);
    }

    #[test]
    fn what_only_a_writer_must_avoid_fails() {
        let time = document("t", "11", json!("09:30:00.5"));
        assert_eq!(
            blame(&time, b"0.6\n#v:t:11\n1\n09:30:00.50\n").unwrap(),
            "JJSON-FRACTION-TRIM"
        );
    }

    #[test]
    fn invalid_bytes_and_other_values_fail() {
        let answer = document("i", "4", json!("42"));
        assert_eq!(
            blame(&answer, b"0.6\n#v:i:4\n1\n42  \n").unwrap(),
            "JJSON-INT"
        );
        assert_eq!(
            blame(&answer, b"0.6\n#v:i:4\n1\n4200\n").unwrap(),
            "wrote a wrong value"
        );
        assert_eq!(
            blame(&answer, b"0.6\n#v:i:2\n1\n42\n").unwrap(),
            "wrote a wrong value"
        );
    }

    #[test]
    fn a_zero_may_lose_its_sign_but_not_gain_one() {
        let (minus, plus) = (
            document("f", "4", json!("-0")),
            document("f", "4", json!(0)),
        );
        assert!(same(&minus, &plus) && !same(&plus, &minus));
    }

    #[test]
    fn only_zero_offsets_have_other_spellings() {
        let zoned = |zone: &str| document("z", "25", json!(format!("2026-01-15T09:30:00{zone}")));
        assert!(same(&zoned("+00:00"), &zoned("Z")) && same(&zoned("Z"), &zoned("+00:00")));
        assert!(same(&zoned("-00:00"), &zoned("Z")) && !same(&zoned("Z"), &zoned("-00:00")));
        assert!(!same(&zoned("+02:00"), &zoned("Z")));
        assert!(!same(
            &document("s", "6", json!("+00:00")),
            &document("s", "6", json!("Z"))
        ));
    }

    #[test]
    fn a_size_is_compared_while_it_fits_a_machine_integer() {
        let sized = |size| document("s", size, json!(""));
        assert!(same(
            &sized("18446744073709551617"),
            &sized("9223372036854775807")
        ));
        assert!(!same(&sized("4294967297"), &sized("1")));
    }

    #[test]
    fn rows_have_exactly_their_columns() {
        let expected = document("i", "1", json!("7"));
        let mut actual = expected.clone();
        actual["note"] = json!("unknown fields are ignored");
        assert!(same(&expected, &actual));
        actual["rows"][0]["w"] = json!("7");
        assert!(!same(&expected, &actual));
    }

    #[test]
    fn an_unprintable_document_is_compared_cell_by_cell() {
        let case = CodecCase {
            unprintable: true,
            ..CodecCase::default()
        };
        let read = b"0.6\n#k:1\n1\n7\n1\n2\n0\n\n\n";
        let passes = |written| {
            Jjson
                .judge_written(&case, &Allowed::default(), Some(read), written)
                .is_ok()
        };
        assert!(passes(b"0.6\n#k:01\n1\n8\n1\n02\n0\n\n\n"));
        assert!(!passes(b"0.6\n#k:1\n1\n2\n0\n\n"));
    }
}
