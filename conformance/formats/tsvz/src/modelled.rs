//! Any text as a log to read, with the rows that the model gives it.

use std::collections::BTreeSet;
use std::sync::Arc;

use wireproof_core::fuzz::{Change, ValueKind};
use wireproof_vectors::{Body, Case, Class, Draft, Format};

use crate::generators::{digests, replay};
use crate::record::{BYTE_ORDER_MARK, Dialect, VARIANTS, committed, is_strict, lines, marker_name};
use crate::scenario::{Codec, Expect, File, Scenario, Status, Text};

/// The text of a case's log, if that is all of a strict store.
pub(crate) fn input_of(scenario: &Scenario) -> Option<Vec<u8>> {
    match &scenario.log {
        Some(File::Bytes(log)) if is_strict(scenario.store()) => Some(log.to_vec()),
        _ => None,
    }
}

pub(crate) fn with_input(like: &Scenario, log: &[u8]) -> Option<Case> {
    let dialect = is_strict(like.store()).then(|| Dialect::of(like.store(), like.draft))?;
    let rows = replay(&[log], dialect).rows();
    let mut notes = Notes::of(log, dialect);
    let ends_in_return = rows.iter().flatten().any(|cell| cell.ends_with(b"\r"));
    notes.unsettled(ends_in_return, "TSVZ-REV-CR", "tsvz-final-cr");
    let expect = match notes.open {
        None => Expect::rows(rows),
        Some(_) => Expect {
            status: Some(Status::OneOf(vec![0, 1, 2, 3, 4])),
            stdout: Some(Text::anything()),
            ..Expect::default()
        },
    };
    let scenario = Scenario {
        store: Some(plain_name(like.store(), dialect)),
        draft: like.draft,
        families: Some(Vec::new()),
        log: Some(log.into()),
        expect,
        ..Scenario::default()
    };
    let rules = Vec::from_iter(RANKED.into_iter().filter(|it| notes.rules.contains(it)));
    let why = "Replaying the log by Appendix B gives these rows.";
    let body = Body::Own(Arc::new(scenario));
    let case = Case::generated(Format::Tsvz, Class::Reader, &rules, why, body);
    Some(match notes.open {
        Some(point) => case.left_open(point),
        None => case,
    })
}

/// The plainest name with the same variant and codec. An odd one may need `--`, or be open to doubt.
fn plain_name(store: &str, dialect: Dialect) -> String {
    let variants = VARIANTS.iter().filter(|it| it.1 == dialect.delimiter);
    let codec = Codec::SUFFIXES
        .iter()
        .find(|it| Some(it.1) == Codec::of(store));
    let suffixes = variants.map(|it| it.0).chain(codec.map(|it| it.0));
    suffixes.fold("s".into(), |name, suffix| format!("{name}.{suffix}"))
}

/// A log with other keys and values. The key of a marker or a comment stays.
pub(crate) fn rewrite(like: &Scenario, log: &[u8], change: Change<'_>) -> Vec<u8> {
    let dialect = Dialect::of(like.store(), like.draft);
    let mut out = Vec::new();
    for line in lines(log) {
        let text = line.strip_suffix(b"\r").unwrap_or(line);
        for (index, field) in text.split(|&byte| byte == dialect.delimiter).enumerate() {
            let old = dialect.decode(field);
            let mut new = old.clone();
            if index > 0 || !field.starts_with(b"#") {
                change(ValueKind::free(u32::from(index > 0)), &mut new);
            }
            out.extend((index > 0).then_some(dialect.delimiter));
            out.extend(if new == old {
                field.to_vec()
            } else {
                dialect.encode(&new)
            });
        }
        out.extend([&line[text.len()..], b"\n"].concat());
    }
    [&out, &log[committed(log).len()..]].concat()
}

/// The rules that a log may involve, the most particular first.
const RANKED: [&str; 29] = [
    "TSVZ-REV-ZERO-DAMAGE",
    "TSVZ-REV-BAD-UTF8",
    "TSVZ-REV-BOM",
    "TSVZ-REV-NUL",
    "TSVZ-REV-CR",
    "TSVZ-REV-TOKEN-CASE",
    "TSVZ-REV-INVALID-VALUE",
    "TSVZ-REV-REINSERT",
    "§15.3",
    "§6.3",
    "§14.2",
    "§10.3",
    "§14.1",
    "§12.3.1",
    "§13.4",
    "§13.2",
    "§4.3",
    "§4.2",
    "§8.4",
    "§10.1",
    "§9.2",
    "§11.1",
    "§5.3",
    "§4.1",
    "§3.3",
    "§3.6",
    "§5.1",
    "§4.6",
    "§3.2",
];

/// What a log uses, and the first thing in it on which readers may differ.
struct Notes {
    dialect: Dialect,
    rules: BTreeSet<&'static str>,
    open: Option<&'static str>,
}

impl Notes {
    fn of(log: &[u8], dialect: Dialect) -> Self {
        let mut notes = Self {
            dialect,
            rules: BTreeSet::from(["§3.2"]),
            open: None,
        };
        let text = committed(log);
        notes.uses(text.len() < log.len(), "§4.3");
        notes.uses(text.is_empty(), "§4.6");
        notes.uses(dialect.delimiter != b'\t', "§5.1");
        notes.uses(!text.is_ascii(), "§4.1");
        let is_ill_formed = str::from_utf8(text).is_err();
        notes.unsettled(is_ill_formed, "TSVZ-REV-BAD-UTF8", "tsvz-ill-formed-utf8");
        let has_zero = dialect.delimiter != 0 && text.contains(&0);
        notes.uses(has_zero, "TSVZ-REV-ZERO-DAMAGE");
        // The revised draft may stop at damage, and the drafts differ on what is damage.
        let is_damage = has_zero && dialect.draft != Some(Draft::Original);
        notes.open_if(is_damage, "tsvz-damaged-member");
        let segments = digests::segments(&[log], dialect.delimiter);
        let is_stated_wrongly =
            |it: &digests::Segment| !it.stated.is_empty() && it.stated != it.computed.as_bytes();
        notes.open_if(
            segments.iter().any(is_stated_wrongly),
            "tsvz-read-on-mismatch",
        );
        lines(text).for_each(|line| notes.line(line));
        notes.order(text);
        notes
    }

    fn uses(&mut self, holds: bool, rule: &'static str) {
        self.rules.extend(holds.then_some(rule));
    }

    fn open_if(&mut self, holds: bool, point: &'static str) {
        self.open = self.open.or(holds.then_some(point));
    }

    /// Something that only the revised draft settles.
    fn unsettled(&mut self, holds: bool, rule: &'static str, point: &'static str) {
        self.uses(holds, rule);
        self.open_if(holds && self.dialect.draft != Some(Draft::Revised), point);
    }

    fn line(&mut self, line: &[u8]) {
        self.uses(line.ends_with(b"\r"), "§4.2");
        let line = line.strip_suffix(b"\r").unwrap_or(line);
        // A key that begins with the mark would lose it in some reader's output.
        let has_mark = line.starts_with(BYTE_ORDER_MARK);
        self.uses(has_mark, "TSVZ-REV-BOM");
        self.open_if(has_mark, "tsvz-byte-order-mark");
        let fields = Vec::from_iter(line.split(|&byte| byte == self.dialect.delimiter));
        if let Some(name) = marker_name(fields[0]) {
            return self.marker(&name.to_ascii_lowercase(), &fields[1..]);
        }
        if line.starts_with(b"#") {
            return self.uses(true, "§11.1");
        }
        self.uses(fields[0].trim_ascii_end().is_empty(), "§8.4");
        self.uses(fields.len() == 1 && !line.is_empty(), "§9.2");
        self.uses(fields.len() > 2, "§3.6");
        for field in fields {
            self.uses(matches!(field.last(), Some(b' ' | b'\t')), "§10.1");
            self.uses(field.iter().any(|byte| b"\"\\".contains(byte)), "§5.3");
            self.tokens(field);
        }
    }

    fn tokens(&mut self, field: &[u8]) {
        for rest in field.split(|&byte| byte == b'<').skip(1) {
            let Some(end) = rest.iter().position(|&byte| byte == b'>') else {
                self.uses(true, "§13.4");
                self.open_if(true, "tsvz-bare-less-than");
                continue;
            };
            let (name, is_unpinned) = (&rest[..end], self.dialect.draft.is_none());
            let known = ["sep", "LF", "lt", "#", "CR", "NUL"].map(str::as_bytes);
            match name {
                b"CR" | b"NUL" => {
                    self.uses(name == b"CR", "TSVZ-REV-CR");
                    self.uses(name == b"NUL", "TSVZ-REV-NUL");
                    self.open_if(is_unpinned, "tsvz-final-cr");
                }
                _ if known.contains(&name) => self.uses(true, "§13.2"),
                _ if known.iter().any(|it| it.eq_ignore_ascii_case(name)) => {
                    self.unsettled(true, "TSVZ-REV-TOKEN-CASE", "tsvz-token-case");
                }
                _ => self.uses(true, "§13.4"),
            }
        }
    }

    fn marker(&mut self, name: &[u8], values: &[&[u8]]) {
        let value = values.first().map(|it| it.to_ascii_lowercase());
        let value = value.unwrap_or_default();
        let is_plain = match name {
            b"defaults" => {
                self.uses(true, "§14.1");
                return values.iter().for_each(|value| self.tokens(value));
            }
            b"strip_trailing_whites" | b"fill_empty_with_default" => {
                self.uses(true, if name[0] == b's' { "§10.3" } else { "§14.2" });
                matches!(&value[..], b"" | b"true" | b"false")
            }
            b"return_defaults_when_missing" => matches!(&value[..], b"" | b"true" | b"false"),
            b"version" => {
                self.uses(true, "§6.3");
                value.iter().all(u8::is_ascii_digit) && !value.starts_with(b"0")
            }
            _ if name.starts_with(b"checksum_") => {
                self.uses(true, "§15.3");
                // A reader may know an algorithm that the model does not, and find it wrong.
                let is_known = |it: &crate::scenario::Feature| it.name().as_bytes() == &name[9..];
                let is_unknown = !value.is_empty() && !digests::ALGORITHMS.iter().any(is_known);
                return self.open_if(is_unknown, "tsvz-read-on-mismatch");
            }
            _ => return self.uses(true, "§12.3.1"),
        };
        let point = "tsvz-invalid-marker-value";
        self.unsettled(!is_plain, "TSVZ-REV-INVALID-VALUE", point);
        self.open_if(values.len() > 1, point);
    }

    /// A key that is deleted and set again may keep its place or go last.
    fn order(&mut self, text: &[u8]) {
        let model = replay(&[text], self.dialect);
        let (mut seen, mut deleted) = (BTreeSet::new(), BTreeSet::new());
        for record in model.records() {
            // Stripping may be on or off, so keys that it would join count as one.
            let key = record[0].trim_ascii_end();
            if record.len() == 1 {
                deleted.extend(seen.get(key).copied());
            } else {
                self.uses(!seen.insert(key), "§3.3");
                let is_back = deleted.contains(key);
                self.unsettled(is_back, "TSVZ-REV-REINSERT", "tsvz-reinserted-key");
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use wireproof_core::Suite;
    use wireproof_core::fuzz::{Options, agreement};

    use super::*;
    use crate::TsvzSuite;

    fn open_point(draft: Option<Draft>, log: &[u8]) -> Option<String> {
        let like = Scenario {
            draft,
            ..Scenario::default()
        };
        with_input(&like, log).unwrap().open
    }

    #[test]
    fn only_what_both_drafts_require_is_expected_unless_one_is_pinned() {
        assert_eq!(open_point(None, b"k\ta<sep><x> \r\n#c\nm\ntorn\xff"), None);
        for log in [
            &b"k\t<CR>\n"[..],
            b"k\t\xff\n",
            b"k\t1\nm\t1\nk\nk\t2\n",
            b"k\t<lf>\n",
            b"#_strip_trailing_whites_#\toff\n",
            b"#_return_defaults_when_missing_#\tmaybe\n",
        ] {
            assert!(open_point(None, log).is_some(), "{log:?}");
            assert_eq!(open_point(Some(Draft::Revised), log), None, "{log:?}");
        }
    }

    #[test]
    fn a_log_does_not_take_over_the_odd_name_of_its_case() {
        for (odd, plain) in [("-s.tsvz", "s.tsvz"), ("d.1/a b.csvz.lzma", "s.csvz.xz")] {
            let like = Scenario {
                store: Some(odd.into()),
                ..Scenario::default()
            };
            let case = with_input(&like, b"k\n").unwrap();
            assert_eq!(case.body.own::<Scenario>().unwrap().store(), plain);
        }
    }

    #[test]
    fn a_changed_value_is_escaped_and_the_rest_stays() {
        let mut change = |_, value: &mut Vec<u8>| value.extend((value == b"v").then_some(b'\t'));
        let log = rewrite(&Scenario::default(), b"#v\nk<x>\tv\r\ntorn", &mut change);
        assert_eq!(log, b"#v\nk<x>\tv<sep>\r\ntorn");
    }

    #[test]
    fn the_reference_does_as_the_model_says() {
        for draft in [None, Some(Draft::Revised)] {
            let options = Options {
                draft,
                adapter: true,
                ..Options::default()
            };
            agreement::with_reference(&TsvzSuite, &options, TsvzSuite.cases().unwrap());
        }
    }
}
