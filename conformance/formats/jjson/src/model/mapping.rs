//! A document in the adapter protocol's JSON mapping.

use serde_json::{Map, Value, json};

use super::{Column, Document, Holds, Token};

/// A deeper value would not pass through a JSON parser.
const DEEPEST: usize = 64;

impl Document<'_> {
    /// Its mapping, unless its lists nest too deeply for one.
    pub fn json(&self) -> Option<Value> {
        let schema = |columns: &Vec<Column>| Value::from_iter(columns.iter().map(declaration));
        let rows = self.rows(&mut self.tokens.iter(), 1, 0)?;
        Some(json!({"schemas": Value::from_iter(self.schemas.iter().map(schema)), "rows": rows}))
    }

    fn rows(
        &self,
        tokens: &mut std::slice::Iter<'_, Token>,
        schema: usize,
        depth: usize,
    ) -> Option<Value> {
        let mut rows = Vec::new();
        while tokens.next() == Some(&Token::RowStart) {
            let mut row = Map::new();
            for Column { name, holds } in &self.schemas[schema - 1] {
                let cell = match (holds, tokens.next()?) {
                    (Holds::Value(letter, _), Token::Value(text)) => value(*letter, text)?,
                    (Holds::List(schema), _) if depth < DEEPEST => {
                        self.rows(tokens, *schema, depth + 1)?
                    }
                    _ => return None,
                };
                row.insert(name.clone(), cell);
            }
            tokens.next();
            rows.push(row);
        }
        Some(rows.into())
    }
}

fn declaration(Column { name, holds }: &Column) -> Value {
    match holds {
        Holds::Value(letter, size) => json!({"name": name, "type": letter, "size": size}),
        Holds::List(schema) => json!({"name": name, "type": "list", "schema": schema.to_string()}),
    }
}

fn value(letter: char, text: &str) -> Option<Value> {
    Some(match letter {
        'y' => json!(text == "1"),
        'f' => match f64::from_bits(text.parse().ok()?) {
            zero if zero == 0.0 && zero.is_sign_negative() => json!("-0"),
            float => json!(float),
        },
        _ => json!(text),
    })
}
