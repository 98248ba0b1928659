//! A valid document with other values and names, and with the sizes and lengths that those need.

use wireproof_core::fuzz::Probe;

use crate::model::{self, Column, Document, Holds, Token};

/// A schema's index and a column's.
type Place = (usize, usize);

pub(crate) fn rewrite(input: &[u8], change: &mut dyn FnMut(&mut Vec<u8>)) -> Option<Vec<u8>> {
    let mut document = model::document(input, &mut Probe::default()).ok()?;
    let places = places(&document);
    let mut cells = Vec::new();
    let mut resized = Vec::new();
    for (&(letter, field), &place) in document.fields.iter().zip(&places) {
        let end = field.iter().position(|&byte| byte == 0 && letter != 'b');
        let old = &field[..end.unwrap_or(field.len())];
        let mut new = old.to_vec();
        change(&mut new);
        if new == old {
            cells.push(field.to_vec());
            continue;
        }
        // A value that filled its column goes on doing so, unless another one needs the room.
        if new.len() > field.len() || end.is_none() {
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
    Some(out)
}

fn declaration(column: &Column, change: &mut dyn FnMut(&mut Vec<u8>)) -> Vec<u8> {
    let mut name = column.name.clone().into_bytes();
    change(&mut name);
    let holds = match &column.holds {
        Holds::Value(letter, size) => format!(":{letter}:{size}"),
        Holds::List(schema) => format!(":{schema}"),
    };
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
        let mut change = |value: &mut Vec<u8>| {
            seen.push(String::from_utf8(value.clone()).unwrap());
            value.extend((value == b"c").then_some(b"def").into_iter().flatten());
        };
        let output = rewrite(input, &mut change).unwrap();
        assert_eq!(seen, ["ab", "c", "7", "k", "n", "s"]);
        assert_eq!(
            output,
            b"0.6\n#k:2 #n:i:2\n#s:s:4\n1\n12\n2\nab\0\0\ncdef\n7\0\n"
        );
        assert_eq!(rewrite(input, &mut |_| {}).unwrap(), input);
        assert_eq!(rewrite(&input[1..], &mut |_| {}), None);
    }
}
