//! Values that an encoder has to refuse, each for one reason.

use arbitrary::Unstructured;
use serde_json::{Value as Json, json};

use super::Fault;
use super::bad_values::{self, WITH_RANGE};
use super::document::Document;
use super::values::LETTERS;
use wireproof_core::fuzz::Choose;

/// Damages the document and gives its mapping, unless it has no place for the fault that was drawn.
pub(super) fn aim(u: &mut Unstructured<'_>, document: &mut Document) -> Option<(Fault, Json)> {
    let fault = match u.below(12) {
        0..=2 => too_long(u, document)?,
        3 | 4 => {
            let (_, value) = document.pick_value(u, LETTERS)?;
            value.json = u.once_in(2).then_some(Json::Null);
            Fault("JJSON-MISSING-VALUE", "A row has no value for a column.")
        }
        5 | 6 => unwritable(u, document)?,
        7 | 8 => {
            let (field, value) = document.pick_value(u, WITH_RANGE)?;
            let (fault, text) = bad_values::out_of_range(u, field.letter, &value.text);
            field.size = field.size.max(text.len());
            value.json = Some(json!(String::from_utf8_lossy(&text)));
            fault
        }
        _ => return in_schemas(u, document),
    };
    Some((fault, document.json()))
}

fn too_long(u: &mut Unstructured<'_>, document: &mut Document) -> Option<Fault> {
    let (field, value) = document.pick_value(u, b"siftnz")?;
    let shortest = match value.json.as_ref()? {
        // No spelling of a double has fewer bytes than its shortest has digits.
        Json::Number(number) => {
            let scientific = format!("{:e}", number.as_f64()?);
            scientific
                .split('e')
                .next()?
                .matches(char::is_numeric)
                .count()
        }
        Json::String(_) if field.letter == b'f' => return None,
        Json::String(text) if field.letter == b'z' => text.replace("+00:00", "Z").len(),
        text => text.as_str()?.len(),
    };
    field.size = shortest.checked_sub(1).filter(|&size| size > 0)?;
    Some(Fault(
        "JJSON-TOO-LONG",
        "No spelling of a value fits its column.",
    ))
}

fn unwritable(u: &mut Unstructured<'_>, document: &mut Document) -> Option<Fault> {
    let (field, value) = document.pick_value(u, b"sbf")?;
    let (fault, text) = match field.letter {
        b's' => {
            let text = bad_values::insert(u, &value.text, b"\0");
            field.size = field.size.max(text.len());
            (
                Fault("JJSON-BREAK-IN-VALUE", "A string holds a break byte."),
                String::from_utf8(text).ok()?,
            )
        }
        b'b' => {
            let mut bytes = value.text.clone();
            bytes.resize(u.pick(&[field.size - 1, field.size + 1, 0]), 0);
            (
                Fault("JJSON-BYTES-EXACT", "A `b` value is not exactly the size."),
                hex::encode(bytes),
            )
        }
        _ => {
            field.size = field.size.max("-Infinity".len());
            (
                Fault("JJSON-FLOAT-FINITE", "A float is not finite."),
                u.pick(&["NaN", "Infinity", "-Infinity"]).to_owned(),
            )
        }
    };
    value.json = Some(json!(text));
    Some(fault)
}

fn in_schemas(u: &mut Unstructured<'_>, document: &mut Document) -> Option<(Fault, Json)> {
    let (schema, place) = document.pick_column(u, |_| true)?;
    let columns = &mut document.schemas[schema];
    let is_list = columns[place].field().is_none();
    let (fault, field, text) = match u.below(5) {
        0 | 1 => {
            let piece = u.pick(&[b" ", b":", b"\n", b"\0"]);
            let name = bad_values::insert(u, columns[place].name.as_bytes(), piece);
            columns[place].name = String::from_utf8(name).ok()?;
            return Some((Fault::BAD_NAME, document.json()));
        }
        2 => {
            let mut json = document.json();
            let columns = json["schemas"][schema].as_array_mut()?;
            columns.push(columns[place].clone());
            return Some((Fault::REPEATED_NAME, json));
        }
        _ if is_list => {
            let number = u.pick(&[0, document.schemas.len() + 1]);
            (Fault::UNDECLARED_SCHEMA, "schema", number.to_string())
        }
        3 => (Fault::ZERO_SIZE, "size", "0".to_owned()),
        _ => (
            Fault("JJSON-TYPE", "A type is not one of the nine letters."),
            "type",
            u.pick(&["x", "S", "if", ""]).to_owned(),
        ),
    };
    let mut json = document.json();
    json["schemas"][schema][place][field] = json!(text);
    Some((fault, json))
}
