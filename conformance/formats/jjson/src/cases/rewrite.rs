//! A valid document with other values and names, and with the sizes and lengths that those need.

use wireproof_core::fuzz::{Change, Probe, ValueKind};

use crate::model::{self, Column, Document, Holds, Token};

/// A schema's index and a column's.
type Place = (usize, usize);

const TYPES: &[u8] = b"sbifydtnz";
const SIZES: &[u8] = &[1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 15, 16, 17, 32, 64, 255];

/// Where in a document a value stands.
#[derive(Clone, Copy)]
enum Part {
    Field,
    NestedField,
    AfterBreak,
    Name,
    Outline,
}

fn kind(part: Part, letter: char) -> ValueKind {
    let alphabet: Option<&[u8]> = match (part, letter) {
        (Part::Field | Part::NestedField, 'i' | 'f' | 'y') => Some(b"1023456789-+.eE"),
        (Part::Field | Part::NestedField, 'd' | 't' | 'n' | 'z') => Some(b"1023456789-+.:TZ"),
        (Part::Outline, 't') => Some(TYPES),
        (Part::Outline, _) => Some(SIZES),
        _ => None,
    };
    let number = (part as u32) << 8 | u32::from(letter);
    ValueKind { number, alphabet }
}

pub(crate) fn rewrite(input: &[u8], change: Change<'_>) -> Option<Vec<u8>> {
    let mut document = model::document(input, &mut Probe::default()).ok()?;
    let places = places(&document);
    let mut cells = Vec::new();
    let mut resized = Vec::new();
    for (&(letter, field), &place) in document.fields.iter().zip(&places) {
        let end = field.iter().position(|&byte| byte == 0 && letter != 'b');
        let mut new = field[..end.unwrap_or(field.len())].to_vec();
        let part = [Part::Field, Part::NestedField][usize::from(place.0 > 0)];
        change(kind(part, letter), &mut new);
        if let Some(end) = end {
            let last = field.iter().rposition(|&byte| byte != 0).unwrap_or(0);
            let mut ignored = field[end + 1..=last.max(end)].to_vec();
            change(kind(Part::AfterBreak, ' '), &mut ignored);
            if !ignored.is_empty() {
                new.extend([0].into_iter().chain(ignored));
            }
        }
        // A value that filled its column goes on doing so, unless another one needs the room.
        if new.len() > field.len() || end.is_none() && new.len() < field.len() {
            resized.push((place, new.len().max(1)));
        }
        cells.push(new);
    }
    for (place, wanted) in resized {
        let Holds::Value(letter, size) = &mut document.schemas[place.0][place.1].holds else {
            continue;
        };
        let own = cells
            .iter()
            .zip(&places)
            .filter(|it| *it.1 == place && *letter != 'b');
        let needed = own.map(|(cell, _)| cell.iter().take_while(|&&byte| byte != 0).count());
        *size = needed.fold(wanted, usize::max).to_string();
    }
    let mut out = b"0.6\n".to_vec();
    for schema in &document.schemas {
        let columns = schema.iter().map(|column| declaration(column, change));
        out.extend(Vec::from_iter(columns).join(&b' '));
        out.push(b'\n');
    }
    for (cell, &(schema, column)) in cells.iter_mut().zip(&places) {
        if let Holds::Value(_, size) = &document.schemas[schema][column].holds {
            cell.resize(size.parse().ok()?, 0);
        }
    }
    out.extend(rows(&document.tokens, cells)?);
    Some(outline(&document.schemas[0], change).unwrap_or(out))
}

/// If the types or the sizes of the first schema are changed, a document with those and no rows.
fn outline(schema: &[Column], change: Change<'_>) -> Option<Vec<u8>> {
    let declared = schema.iter().filter_map(|column| match &column.holds {
        Holds::Value(letter, size) => Some((*letter as u8, size.parse().unwrap_or(u8::MAX))),
        Holds::List(_) => None,
    });
    let old: (Vec<u8>, Vec<u8>) = declared.unzip();
    let (mut letters, mut sizes) = old.clone();
    change(kind(Part::Outline, 't'), &mut letters);
    change(kind(Part::Outline, 's'), &mut sizes);
    let count = match (letters != old.0, sizes != old.1) {
        (false, false) => return None,
        (true, _) => letters.len(),
        (_, true) => sizes.len(),
    };
    let column = |at| {
        let letter = char::from(*letters.get(at).unwrap_or(&b's'));
        format!("#c{at}:{letter}:{}", sizes.get(at).unwrap_or(&32))
    };
    let columns = Vec::from_iter((0..count).map(column));
    Some(format!("0.6\n{}\n0\n", columns.join(" ")).into())
}

fn declaration(column: &Column, change: Change<'_>) -> Vec<u8> {
    let (letter, holds) = match &column.holds {
        Holds::Value(letter, size) => (*letter, format!(":{letter}:{size}")),
        Holds::List(schema) => (' ', format!(":{schema}")),
    };
    let mut name = column.name.clone().into_bytes();
    change(kind(Part::Name, letter), &mut name);
    [b"#", &name[..], holds.as_bytes()].concat()
}

/// The column of each field.
fn places(document: &Document<'_>) -> Vec<Place> {
    let (mut places, mut outer, mut next) = (Vec::new(), Vec::new(), (0, 0));
    for token in &document.tokens {
        match token {
            Token::RowStart | Token::RowEnd => next.1 = 0,
            Token::Value(_) => {
                places.push(next);
                next.1 += 1;
            }
            Token::ListStart => {
                outer.push((next.0, next.1 + 1));
                if let Holds::List(schema) = document.schemas[next.0][next.1].holds {
                    next = (schema - 1, 0);
                }
            }
            Token::ListEnd => next = outer.pop().unwrap_or_default(),
        }
    }
    places
}

/// The row count and the rows.
fn rows(tokens: &[Token], cells: Vec<Vec<u8>>) -> Option<Vec<u8>> {
    let counted = |(count, rows): (usize, Vec<u8>)| [format!("{count}\n").into(), rows].concat();
    let (mut cells, mut outer, mut list) = (cells.into_iter(), Vec::new(), (0, Vec::new()));
    for token in tokens {
        match token {
            Token::RowStart => list.0 += 1,
            Token::Value(_) => list.1.extend(cells.next()?),
            Token::RowEnd => list.1.push(b'\n'),
            Token::ListStart => outer.push(std::mem::take(&mut list)),
            Token::ListEnd => {
                let inner = counted(std::mem::replace(&mut list, outer.pop()?));
                list.1.extend(counted((inner.len(), inner)));
            }
        }
    }
    Some(counted(list))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_longer_value_widens_its_column_and_the_lists_around_it() {
        let input = b"0.6\n#k:2 #n:i:2\n#s:s:2\n1\n8\n2\nab\nc\0\n7\0\n";
        let mut seen = Vec::new();
        let mut change = |_, value: &mut Vec<u8>| {
            seen.push(String::from_utf8(value.clone()).unwrap());
            value.extend((value == b"c").then_some(b"def").into_iter().flatten());
        };
        let output = rewrite(input, &mut change).unwrap();
        assert_eq!(seen, ["ab", "c", "", "7", "", "k", "n", "s", "i", "\x02"]);
        assert_eq!(
            output,
            b"0.6\n#k:2 #n:i:2\n#s:s:4\n1\n12\n2\nab\0\0\ncdef\n7\0\n"
        );
        assert_eq!(rewrite(input, &mut |_, _| {}).unwrap(), input);
        let mut retype = |_, value: &mut Vec<u8>| value.extend((value == b"i").then_some(b'f'));
        let retyped = rewrite(input, &mut retype).unwrap();
        assert_eq!(retyped, b"0.6\n#c0:i:2 #c1:f:32\n0\n");
        assert_eq!(rewrite(&input[1..], &mut |_, _| {}), None);
    }
}
