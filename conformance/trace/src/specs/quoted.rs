//! Where a specification has the words that a citation quotes.

use std::ops::Range;

use super::Specification;
use crate::id;
use crate::text::{Definition, Fit, Text};

/// Words that were found.
pub(crate) struct Quoted<'a> {
    pub text: &'a Text,
    pub span: Range<usize>,
    pub fit: Fit,
    /// The rule that they stand under.
    pub rule: Option<usize>,
}

/// Words that were not.
pub(crate) struct Misquoted {
    /// The first of their sentences that the text lacks.
    pub words: String,
    pub nearest: Option<String>,
}

impl Specification {
    /// Looks under `cited` and beneath it or, for a part that has no ID, in the whole of the texts.
    pub fn find_quotation(&self, words: &str, cited: &str) -> Result<Quoted<'_>, Misquoted> {
        let sources = &self.sources;
        let states = |definition: &Definition| match sources.by_titles {
            true => sources.rules_of(definition).contains(&cited),
            false => definition.id == cited,
        };
        let all = || {
            sources
                .texts
                .iter()
                .flat_map(|text| text.definitions.iter().map(move |it| (text, it)))
        };
        let own = Vec::from_iter(all().filter(|(_, it)| states(it)));
        let rule = |definition: &Definition| {
            let id = if states(definition) {
                cited
            } else {
                &definition.id
            };
            self.rules.iter().position(|rule| rule.id == id)
        };
        let under = |words: &str, fit| {
            let beneath = all().filter(|(_, it)| id::is_beneath(&it.id, cited));
            own.iter()
                .copied()
                .chain(beneath)
                .find_map(|(text, definition)| {
                    let span = definition
                        .stretches(text)
                        .iter()
                        .find_map(|it| text.find(words, it, fit))?;
                    Some(Quoted {
                        text,
                        span,
                        fit,
                        rule: rule(definition),
                    })
                })
        };
        if let Some(found) = under(words, Fit::Exact).or_else(|| under(words, Fit::OneSlip)) {
            return Ok(found);
        }
        let anywhere = |fit| {
            sources
                .texts
                .iter()
                .find_map(|text| Some((text, text.find(words, &(0..text.source.len()), fit)?, fit)))
        };
        // Under another rule the words would only be a hint, which is not worth the slower search.
        let with_a_slip = || own.is_empty().then(|| anywhere(Fit::OneSlip)).flatten();
        if let Some((text, span, fit)) = anywhere(Fit::Exact).or_else(with_a_slip) {
            let holder = text.definition_at(span.start);
            return match holder.filter(|_| !own.is_empty()) {
                Some(holder) => Err(Misquoted {
                    words: words.to_owned(),
                    nearest: Some(format!("{}: {}", holder.id, text.one_line(span))),
                }),
                None => Ok(Quoted {
                    text,
                    span,
                    fit,
                    rule: holder.and_then(rule),
                }),
            };
        }
        let mut parts = words.split_inclusive(". ").map(str::trim);
        let words = parts
            .find(|it| under(it, Fit::Exact).is_none())
            .unwrap_or(words);
        let near = if own.is_empty() {
            all().collect()
        } else {
            own.clone()
        };
        let sentences = near
            .into_iter()
            .flat_map(|(text, definition)| text.sentences_of(definition));
        let scored = sentences.map(|sentence| (strsim::sorensen_dice(&sentence, words), sentence));
        let nearest = scored
            .max_by(|left, right| left.0.total_cmp(&right.0))
            .map(|(_, sentence)| sentence);
        Err(Misquoted {
            words: words.to_owned(),
            nearest,
        })
    }
}
