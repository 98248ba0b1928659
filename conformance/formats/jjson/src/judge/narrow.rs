//! A writer's refusal of floats in narrow columns. The text leaves their spelling to the writer, so
//! it is held to the spelling that it chooses where there is room.

use serde_json::{Map, Value};
use wireproof_core::codec::{CodecRules, bytes_of};
use wireproof_core::hex_of;
use wireproof_core::{Failure, Implementation, Reply, Stop, visible};
use wireproof_vectors::codec::CodecCase;

use super::{Jjson, may_be_refused, values, written};

/// Every double has a spelling this short in any usual style.
const ROOM_FOR_ANY_FLOAT: u64 = 25;

/// Whether `op` refused the case's value only because its own spelling of a float does not fit.
pub(super) fn excuses(
    case: &CodecCase,
    op: &str,
    implementation: &mut dyn Implementation,
) -> Result<bool, Stop> {
    // Where the text lets a reader refuse the input, a writer's room plays no part.
    if case.reject || may_be_refused(case) && case.input.is_some() {
        return Ok(false);
    }
    let value = case.json().or_else(|| case.allowed().first()?.json());
    let Some(widened) = value.and_then(widened) else {
        return Ok(false);
    };
    let field = match (op, Jjson.bytes_for(case, &widened)) {
        ("encode", _) => ("value".into(), widened),
        (_, Some(bytes)) => ("hex".into(), hex_of(&bytes).into()),
        (_, None) => return Ok(!may_be_refused(case)),
    };
    let bytes = match implementation.ask(op, Map::from_iter([field]))? {
        Reply::Ok(answer) => bytes_of(&answer)?,
        Reply::Reject(_) => return Ok(false),
        Reply::Unsupported(_) => return Ok(!may_be_refused(case)),
    };
    let mut first = None;
    for (_, field) in written::read(&bytes)
        .map_err(|it| *it)?
        .fields
        .iter()
        .filter(|it| it.0 == 'f')
    {
        let spelling = field.split(|&byte| byte == 0).next().unwrap_or_default();
        if spelling.len() + ROOM_FOR_ANY_FLOAT as usize > field.len() {
            return Ok(!may_be_refused(case));
        }
        first.get_or_insert_with(|| visible::line(spelling));
    }
    // `recode` may have refused to read, which the case's own rule is to blame for.
    if op != "encode" && case.input.is_some() {
        return Ok(false);
    }
    let message = format!(
        "it refused, yet in wider columns it spells each float so that it would fit, such as {}",
        first.unwrap_or_default()
    );
    Err(Failure {
        rule: Some("JJSON-TOO-LONG".into()),
        ..Failure::new("refused a float that fits", message)
    }
    .into())
}

/// The document with more room in every float column, if it holds a float in a narrow one.
fn widened(mut document: Value) -> Option<Value> {
    let float_size = |column: &Value| values::size_of(column).filter(|_| column["type"] == "f");
    let is_narrow =
        |column: &Value| float_size(column).is_some_and(|size| size < ROOM_FOR_ANY_FLOAT);
    if !values::any_cell(&document, &is_narrow) {
        return None;
    }
    let schemas = document["schemas"].as_array_mut()?.iter_mut();
    for column in schemas.filter_map(Value::as_array_mut).flatten() {
        if let Some(size) = float_size(column) {
            column["size"] = (size + ROOM_FOR_ANY_FLOAT).to_string().into();
        }
    }
    Some(document)
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use wireproof_core::{Hex, Library, Refusal};

    use super::*;

    /// What becomes of a refusal of 10.0 at this size, by a writer that spells it so.
    fn excused(size: &str, spelling: &'static str) -> Result<bool, Stop> {
        let mut writer = Library::new("", "").op("encode", move |request| {
            let value: Value = request.field("value")?;
            let size = values::size_of(&value["schemas"][0][0]).unwrap() as usize;
            match spelling {
                "" => Err(Refusal::reject("no floats", "")),
                _ => Ok(Hex(
                    format!("0.6\n#v:f:{size}\n1\n{spelling:\0<size$}\n").into_bytes()
                )),
            }
        });
        let value =
            json!({"schemas": [[{"name": "v", "type": "f", "size": size}]], "rows": [{"v": 10.0}]});
        let case = CodecCase {
            value: Some(value.to_string().into()),
            ..CodecCase::default()
        };
        excuses(&case, "encode", &mut writer)
    }

    #[test]
    fn a_writer_may_refuse_only_what_it_spells_too_long() {
        assert!(excused("4", "1.0e1").unwrap() && excused("3", "10.0").unwrap());
        assert!(matches!(excused("4", "10.0"), Err(Stop::Wrong(..))));
        assert!(!excused("4", "").unwrap());
        assert!(!excused("25", "10.00000000000000000000000").unwrap());
    }
}
