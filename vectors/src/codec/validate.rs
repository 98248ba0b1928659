//! Refusing a case whose fields contradict each other.

use serde::de::IgnoredAny;

use super::{CodecCase, parse_json};
use crate::{Body, from_table};

const LONGEST_PARSED: usize = 1 << 14;

impl CodecCase {
    /// Reads and checks the body of a case, for a format whose messages have a schema or have none.
    pub fn read(table: toml::Table, has_schemas: bool, is_open: bool) -> Result<Body, String> {
        let case: Self = from_table(table)?;
        case.validate(has_schemas, is_open)?;
        Ok(Body::Codec(Box::new(case)))
    }

    fn validate(&self, has_schemas: bool, names_open_point: bool) -> Result<(), String> {
        self.validate_schema(has_schemas)?;
        if let Some(family) = &self.family {
            family.validate(
                self.input
                    .as_ref()
                    .ok_or("a family needs `input`")?
                    .to_vec(),
            )?;
        }
        if let Some((other, _)) = self.hash_comparison() {
            let alone = self.input.is_none()
                && self.value.is_none()
                && (self.hash_equals.is_none() || self.hash_differs_from.is_none());
            if !alone || !has_schemas {
                return Err("a case with a schema that compares hashes makes one comparison, and has no `input` or `value`".into());
            }
            return other.validate_schema(has_schemas);
        }
        if self.manifest.is_some() {
            let alone = has_schemas && self.input.is_none() && self.value.is_none();
            let mistake = "`manifest` needs a schema, and no `input` or `value`";
            return alone.then_some(()).ok_or(mistake.into());
        }
        let input_length = || self.input.as_ref().map_or(0, |input| input.to_vec().len());
        for text in self.value.iter().chain(
            self.either
                .iter()
                .filter_map(|allowed| allowed.value.as_ref()),
        ) {
            // A tree of a huge value would cost more than all else in loading a corpus.
            let checked = match text.cost() > LONGEST_PARSED {
                true => serde_json::from_slice::<IgnoredAny>(&text.to_vec()).map(drop),
                false => parse_json(text).map(drop),
            };
            checked.map_err(|error| format!("`value` is not JSON: {error}"))?;
        }
        let plain_read = self.input.is_some() && !self.reject && self.either.is_empty();
        let mistakes = [
            (
                self.mends.is_some_and(|it| {
                    !self.reject || it.harmless.0.max(it.grave.0) >= input_length()
                }),
                "`mends` needs `reject`, and offsets inside `input`",
            ),
            (
                self.hash_at
                    .iter()
                    .any(|at| at.saturating_add(8) > input_length()),
                "`hash_at` is past the end of `input`",
            ),
            (
                self.canonical && (self.input.is_none() || self.output.is_some()),
                "`canonical` needs `input`, and takes the place of `output`",
            ),
            (
                self.input.is_none() && self.value.is_none(),
                "a case needs `input` or `value`",
            ),
            (
                plain_read && self.value.is_none() && !self.unprintable,
                "say what `input` gives: `value`, `reject`, `either` or `unprintable`",
            ),
            (
                self.reject && !self.either.is_empty(),
                "`reject` belongs inside `either`",
            ),
            (
                self.reject && self.input.is_some() && self.value.is_some(),
                "a refused `input` has no `value`",
            ),
            (
                self.both_ways && (self.input.is_none() || self.value.is_none()),
                "`both_ways` needs `input` and `value`",
            ),
            (
                !self.either.is_empty() && !names_open_point,
                "`either` needs `open`, the name of the open point",
            ),
        ];
        mistakes
            .iter()
            .find(|(made, _)| *made)
            .map_or(Ok(()), |(_, message)| Err((*message).into()))
    }

    fn validate_schema(&self, has_schemas: bool) -> Result<(), String> {
        if !has_schemas {
            let named = self.schema.is_some() || self.source.is_some() || self.root.is_some();
            let any =
                named || self.layout.is_some() || self.wire.is_some() || !self.hash_at.is_empty();
            return if any {
                Err(
                    "`schema`, `source`, `root`, `layout`, `wire` and `hash_at` are for a format with schemas"
                        .into(),
                )
            } else {
                Ok(())
            };
        }
        if self.root.is_none() || self.schema.is_some() == self.source.is_some() {
            return Err(
                "a case of this format needs `root`, and one of `schema` and `source`".into(),
            );
        }
        if self.schema_source().is_none() {
            return Err("no published schema has this name".into());
        }
        match self.layout {
            None | Some(1 | 2) => Ok(()),
            Some(_) => Err("`layout` is 1 or 2".into()),
        }
    }
}
