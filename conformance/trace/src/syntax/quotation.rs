//! Citations that quote their words: `§4.3 "A reader MUST …"`, and Duvet's blocks.
//!
//! ```text
//! //= https://www.rfc-editor.org/rfc/rfc9999#section-1.1
//! //= type=test
//! //# A lid MUST fit.
//! ```

use wireproof_report::trace::Kind;
use wireproof_vectors::Level;

use super::document::wrap_length;
use super::{Cursor, Mention, Syntax};
use crate::text::requirements;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Quotation {
    /// Empty if a block names a whole rule.
    pub words: String,
    /// Whether it stands for every statement that it touches, and not for its words alone.
    pub is_inline: bool,
    /// The kind that it gives itself.
    pub kind: Option<Kind>,
    /// Its level, if it makes its words a statement.
    pub states: Option<Level>,
    pub reason: Option<String>,
    /// A setting of the block that means nothing.
    pub unknown: Option<String>,
}

impl Quotation {
    /// Takes one of Duvet's settings.
    pub fn set(&mut self, key: &str, value: &str) {
        match (key, value.to_lowercase().as_str()) {
            ("type", "spec") => self.states = self.states.or(Some(Level::Must)),
            ("type", "citation") => self.kind = Some(Kind::Implementation),
            ("type", kind) if kind.parse::<Kind>().is_ok() => self.kind = kind.parse().ok(),
            ("level", level) if self.kind.is_none() && level.parse::<Level>().is_ok() => {
                self.states = level.parse().ok()
            }
            ("reason" | "feature" | "tracking-issue" | "tracking_issue", _) => {
                let label = if key == "reason" {
                    String::new()
                } else {
                    format!("{key} ")
                };
                let earlier = self.reason.take().map(|it| it + " ").unwrap_or_default();
                self.reason = Some(earlier + &label + &crate::text::one_line(value));
            }
            ("format" | "level" | "tags", _) => {}
            _ => self.unknown = Some(format!("{key}={value}")),
        }
    }
}

/// Whether a line holds a comment and nothing else, in any usual language.
pub(crate) fn is_comment(line: &[u8]) -> bool {
    let line = line.trim_ascii();
    ["//", "#", "/*", "* ", "*/", "*=", "*#", "--", ";"]
        .iter()
        .any(|sign| line.starts_with(sign.as_bytes()))
        || line == b"*"
}

impl Syntax {
    /// Reads the block whose first line has its mark at `at`, and returns its end.
    pub(super) fn read_quotation(&self, text: &[u8], at: usize, found: &mut Vec<Mention>) -> usize {
        const DEEPEST: usize = 200;
        let before = text[..at].iter().rev().take(DEEPEST);
        let start = at
            - before
                .take_while(|byte| b" \t/#*;%-".contains(byte))
                .count();
        if start > 0 && text[start - 1] != b'\n' {
            return at;
        }
        let lines = text[start..].split_inclusive(|&byte| byte == b'\n');
        let mut lines = lines
            .map(|line| (line.len(), String::from_utf8_lossy(line.trim_ascii())))
            .peekable();
        let Some((setting, words)) = lines.peek().and_then(|(_, line)| self.signs(line)) else {
            return at;
        };
        let (mut quotation, mut target, mut end) = (Quotation::default(), None, start);
        while let Some((length, line)) = lines.next_if(|(_, line)| line.starts_with(&setting)) {
            let line = line[setting.len()..].trim();
            let is_key = |key: &str| {
                key.trim_end()
                    .bytes()
                    .all(|byte| byte.is_ascii_lowercase() || byte == b'-')
            };
            match line
                .split_once('=')
                .filter(|(key, _)| is_key(key))
                .map(|(key, value)| (key.trim_end(), value.trim()))
            {
                Some(("source", value)) => target = self.quotation_target(at, value),
                Some((key, value)) => quotation.set(key, value),
                None if target.is_some() => break,
                None => target = self.quotation_target(at, line),
            }
            end += length;
        }
        let is_cut_short = text[end..]
            .trim_ascii_start()
            .starts_with(setting.as_bytes());
        while let Some((length, line)) =
            lines.next_if(|(_, line)| !is_cut_short && line.starts_with(&words))
        {
            quotation.words.extend([line[words.len()..].trim(), "\n"]);
            end += length;
        }
        let Some(mention) = target else {
            // A rule of `//====` is no block, and need not be read once for each of its lines.
            return at.max(
                if quotation.words.is_empty() && quotation.reason.is_none() {
                    end
                } else {
                    at
                },
            );
        };
        quotation.words = crate::text::one_line(&quotation.words);
        quotation.states = quotation.states.filter(|_| quotation.kind.is_none());
        found.push(Mention {
            quotation: Some(Box::new(quotation)),
            ..mention
        });
        end
    }

    /// The signs that open a block's settings and its words.
    fn signs(&self, line: &str) -> Option<(String, String)> {
        let set = self
            .quotation_styles
            .iter()
            .find(|(setting, _)| line.starts_with(setting.as_str()));
        set.cloned().or_else(|| {
            let (comment, _) = line.split_once('=')?;
            Some((format!("{comment}="), format!("{comment}#")))
        })
    }
}

/// Reads the quotation after a citation that ends at `at`. It has a requirement word, as no label has.
pub(super) fn read_inline(text: &[u8], at: usize) -> Option<(Quotation, usize)> {
    const LONGEST: usize = 1000;
    let mut cursor = Cursor { text, at };
    cursor.eat_any(&["]", "\\]"]);
    cursor.eat(":");
    let spaced = cursor.eat_spaces();
    let wrapped = wrap_length(&text[cursor.at..]);
    cursor.at += wrapped;
    if !((spaced || wrapped > 0) && cursor.eat_any(&["\"", "“"])) {
        return None;
    }
    let mut words = Vec::new();
    while !cursor.eat_any(&["\"", "”"]) {
        let wrapped = wrap_length(&text[cursor.at..]);
        words.push(if wrapped > 0 {
            b'\n'
        } else {
            *text.get(cursor.at)?
        });
        cursor.at += wrapped.max(1);
        if words.len() > LONGEST {
            return None;
        }
    }
    let words = crate::text::one_line(&String::from_utf8_lossy(&words));
    let has_requirement = requirements(&words).next().is_some();
    has_requirement.then(|| {
        (
            Quotation {
                words,
                is_inline: true,
                ..Quotation::default()
            },
            cursor.at,
        )
    })
}
