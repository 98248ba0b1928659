//! Refusing a case whose fields contradict each other.

use super::{CodecCase, parse_json};
use crate::Format;

impl CodecCase {
    pub(crate) fn validate(&self, format: Format, names_open_point: bool) -> Result<(), String> {
        self.validate_schema(format)?;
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
            if !alone || format != Format::Tdbin {
                return Err("a TDBIN case that compares hashes makes one comparison, and has no `input` or `value`".into());
            }
            return other.validate_schema(format);
        }
        let input_length = || self.input.as_ref().map_or(0, |input| input.to_vec().len());
        for text in self.value.iter().chain(
            self.either
                .iter()
                .filter_map(|allowed| allowed.value.as_ref()),
        ) {
            parse_json(text).map_err(|error| format!("`value` is not JSON: {error}"))?;
        }
        let plain_read = self.input.is_some() && !self.reject && self.either.is_empty();
        let mistakes = [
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

    fn validate_schema(&self, format: Format) -> Result<(), String> {
        if format != Format::Tdbin {
            let named = self.schema.is_some() || self.source.is_some() || self.root.is_some();
            let any =
                named || self.layout.is_some() || self.wire.is_some() || !self.hash_at.is_empty();
            return if any {
                Err(
                    "`schema`, `source`, `root`, `layout`, `wire` and `hash_at` are for TDBIN"
                        .into(),
                )
            } else {
                Ok(())
            };
        }
        if self.root.is_none() || self.schema.is_some() == self.source.is_some() {
            return Err("a TDBIN case needs `root`, and one of `schema` and `source`".into());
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
