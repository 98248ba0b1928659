//! Documents that a reader has to refuse, each for one reason.

use arbitrary::Unstructured;

use super::Fault;
use super::bad_values::{self, WITH_GRAMMAR, WITH_RANGE, byte_outside};
use super::columns::Column;
use super::document::Document;
use super::render::{Declaration, Spelling};
use super::values::{self, LETTERS};
use wireproof_core::fuzz::Choose;

/// Amounts that vanish when a number wraps.
const WRAPS: &[i128] = &[1 << 8, 1 << 16, 1 << 31, 1 << 32, 1 << 63, 1 << 64];

const VERSIONS: &[&str] = &[
    "0.5",
    "0.7",
    "1.6",
    "0.60",
    "0.61",
    "0.6.0",
    "10.6",
    ".6",
    "0.",
    "0,6",
    "6e-1",
    "+0.6",
    " 0.6",
    "0.6 ",
    "0.6\r",
    "\u{feff}0.6",
    "\n0.6",
    "",
    "0.6\0",
    "0.4294967302",
];

/// Damages the document and gives its bytes, unless it has no place for the fault that was drawn.
pub(super) fn aim(u: &mut Unstructured<'_>, document: &mut Document) -> Option<(Fault, Vec<u8>)> {
    // Each family is drawn about as often as it has distinct faults.
    let fault = match u.below(32) {
        0..=10 => in_value(u, document, false)?,
        11..=14 => in_value(u, document, true)?,
        15..=18 => in_rows(u, document)?,
        19..=22 => in_length(u, document)?,
        23 | 24 => in_declared_number(u, document)?,
        25 => {
            let mut bytes = document.bytes();
            let cut = if u.once_in(2) {
                u.below(bytes.len())
            } else {
                0
            };
            bytes.truncate(bytes.len() - 1 - cut);
            return Some((
                Fault("JJSON-ROW-COMPLETE", "The document is cut short."),
                bytes,
            ));
        }
        _ => return in_header(u, document),
    };
    Some((fault, document.bytes()))
}

fn in_value(u: &mut Unstructured<'_>, document: &mut Document, of_range: bool) -> Option<Fault> {
    let (field, value) =
        document.pick_value(u, if of_range { WITH_RANGE } else { WITH_GRAMMAR })?;
    let spoil = if of_range {
        bad_values::out_of_range
    } else {
        bad_values::malformed
    };
    let (fault, text) = spoil(u, field.letter, &value.text);
    field.size = field.size.max(text.len());
    value.text = text;
    Some(fault)
}

/// Makes a number into something that is not a run of digits.
fn misspell(u: &mut Unstructured<'_>, number: &mut Spelling, is_zero: bool) {
    match u.below(10) {
        1 => number.is_blank = true,
        // Whether -0 is a count is left open.
        2 if !is_zero => number.junk[0] = b"-".to_vec(),
        3 => number.junk[0] = b"+".to_vec(),
        4 => number.junk[1] = u.pick(&["\r", " ", "\0"]).into(),
        _ => number.junk[u.below(2)] = bad_values::number_junk(u),
    }
}

/// An amount to add to a number, which leaves it at zero or above.
fn error(u: &mut Unstructured<'_>, is_zero: bool) -> i128 {
    match u.below(3) {
        1 if !is_zero => -1,
        2 => u.pick(WRAPS),
        _ => 1,
    }
}

fn in_rows(u: &mut Unstructured<'_>, document: &mut Document) -> Option<Fault> {
    let index = usize::from(u.any::<u8>()) % document.lists.len();
    let list = &mut document.lists[index];
    let rows = list.rows.len();
    Some(match u.below(9) {
        0 | 1 => {
            list.count.error = error(u, rows == 0);
            Fault(
                "JJSON-COUNT-MATCH",
                "A row count differs from the number of rows.",
            )
        }
        2 | 3 => {
            misspell(u, &mut list.count, rows == 0);
            Fault("JJSON-COUNT", "A row count is not a run of ASCII digits.")
        }
        4 | 5 => {
            list.trailer = vec![if u.once_in(2) { values::byte(u) } else { b'\n' }];
            Fault("JJSON-COUNT-MATCH", "A byte follows the last counted row.")
        }
        6 => {
            list.rows.last_mut()?.separator = u.pick(&["", "\r\n"]).into();
            Fault(
                "JJSON-SEPARATOR",
                "A last row does not end in one line feed.",
            )
        }
        _ => {
            list.rows.get_mut(u.below(rows))?.separator = vec![byte_outside(u, b"\n")];
            Fault(
                "JJSON-SEPARATOR",
                "Another byte stands for the line feed after a row.",
            )
        }
    })
}

fn in_length(u: &mut Unstructured<'_>, document: &mut Document) -> Option<Fault> {
    let index = usize::from(u.any::<u8>()).checked_rem(document.lists.len() - 1)?;
    let length = &mut document.lists[1 + index].length;
    Some(if u.once_in(2) {
        misspell(u, length, false);
        Fault(
            "JJSON-LIST-LENGTH",
            "The length of a list is not a run of ASCII digits.",
        )
    } else {
        length.error = error(u, false);
        Fault(
            "JJSON-LIST-LENGTH",
            "The length of a list differs from that of its contents.",
        )
    })
}

fn in_declared_number(u: &mut Unstructured<'_>, document: &mut Document) -> Option<Fault> {
    let (schema, place) = document.pick_column(u, |_| true)?;
    let column = &mut document.schemas[schema][place];
    if column.field().is_some() && column.cells > 0 && u.once_in(4) {
        column.number.error = u.pick(&WRAPS[2..]);
        return Some(Fault("JJSON-HUGE-SIZE", "A row of this size cannot fit."));
    }
    misspell(u, &mut column.number, false);
    Some(match column.field() {
        Some(_) => Fault("JJSON-SIZE", "A size is not a run of ASCII digits."),
        None => Fault(
            "JJSON-TYPE",
            "A type is neither a letter nor a run of ASCII digits.",
        ),
    })
}

fn in_header(u: &mut Unstructured<'_>, document: &Document) -> Option<(Fault, Vec<u8>)> {
    let mut header = document.header();
    let choice = u.below(12);
    let (schema, place) = document.pick_column(u, |column: &Column| match choice {
        6..=8 => column.field().is_some(),
        9 | 10 => column.field().is_none(),
        _ => true,
    })?;
    let schemas = header.schemas.len();
    let line = &mut header.schemas[schema];
    let fault = match choice {
        0 => {
            header.version = u.pick(VERSIONS).into();
            Fault("JJSON-VERSION", "The first line is not 0.6.")
        }
        1 | 2 => in_name(u, &mut line[place].name),
        3 | 4 => in_punctuation(u, &mut line[place]),
        6..=8 => in_sized_column(u, &mut line[place]),
        9 | 10 => in_list_column(u, &mut line[place], schemas),
        _ => {
            let other = u.below(line.len() - 1);
            line[place].name = line.get(other + usize::from(other >= place))?.name.clone();
            Fault::REPEATED_NAME
        }
    };
    Some((fault, document.bytes_under(&header)))
}

fn in_name(u: &mut Unstructured<'_>, name: &mut Vec<u8>) -> Fault {
    if u.once_in(3) {
        *name = bad_values::not_utf8(u, name);
        return Fault("JJSON-NAME-UTF8", "A name is not UTF-8.");
    }
    // What follows a colon must not pass for a type.
    let piece = u.pick(&[" ", ":_", "\n", "\0"]);
    *name = bad_values::insert(u, name, piece.as_bytes());
    Fault::BAD_NAME
}

fn in_punctuation(u: &mut Unstructured<'_>, declaration: &mut Declaration) -> Fault {
    match u.below(4) {
        1 => declaration.hash = vec![byte_outside(u, b"#")],
        2 => declaration.hash = u.pick(&[" #", "\t#"]).into(),
        _ if declaration.end == b" " => {
            declaration.end = u.pick(&["  ", "\t", "", ",", " \n"]).into()
        }
        _ => {
            declaration.end = u
                .pick(&[" \n", "\r\n", "\n\n", ":\n", ":1\n", " #\n"])
                .into()
        }
    }
    Fault(
        "JJSON-SCHEMA-LINE",
        "A schema line is not declarations with single spaces between them.",
    )
}

fn in_sized_column(u: &mut Unstructured<'_>, declaration: &mut Declaration) -> Fault {
    let letter = declaration.letter.get_or_insert_default();
    match u.below(8) {
        1 => {
            declaration.number = None;
            return Fault(
                "JJSON-SIZE-REQUIRED",
                "A column that is no list lacks its size.",
            );
        }
        2 | 3 => {
            declaration.number = Some(u.pick(&["0", "00"]).into());
            return Fault::ZERO_SIZE;
        }
        4 => letter.make_ascii_uppercase(),
        5 => letter.push(u.pick(b"sifbydtnz8")),
        6 => letter.clear(),
        _ => *letter = vec![byte_outside(u, LETTERS)],
    }
    Fault(
        "JJSON-TYPE",
        "A type that has a size is not one of the nine letters.",
    )
}

fn in_list_column(
    u: &mut Unstructured<'_>,
    declaration: &mut Declaration,
    schemas: usize,
) -> Fault {
    if u.once_in(3) {
        declaration.letter = declaration.number.replace(u.pick(&["2", "0", ""]).into());
        return Fault("JJSON-LIST-NO-SIZE", "A list column has a size.");
    }
    let wrapped = u.pick(&WRAPS[1..]) + 1;
    let number = u.pick(&[0, schemas as i128 + 1, wrapped]);
    declaration.number = Some(number.to_string().into_bytes());
    Fault::UNDECLARED_SCHEMA
}
