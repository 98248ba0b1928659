//! The awkward text that keys and values are made of.

use crate::record::Dialect;
use arbitrary::Unstructured;

use super::{Needs, Scope};
use wireproof_core::fuzz::Choose;

pub(super) type Rules = &'static [&'static str];

/// Bytes, with the rules that they put to the test.
#[derive(Clone, Debug, Default)]
pub(super) struct Word {
    pub bytes: Vec<u8>,
    pub rules: Vec<&'static str>,
}

/// Some spellings that test the same rules.
pub(super) type Choice = (&'static [&'static [u8]], Rules, Needs);

const NOTHING: Choice = (&[b""], &[], Needs::Nothing);
const PLAIN: Choice = (&[b"a", b"1", b"B"], &[], Needs::Nothing);

/// Text as an application means it, before any escaping.
const TEXT: &[Choice] = &[
    PLAIN,
    PLAIN,
    (&[b" ", b"  "], &["§10.1"], Needs::Nothing),
    (&[b"\t"], &["§10.2", "§13.1"], Needs::Nothing),
    (&[b"\n"], &["§13.2", "§13.1"], Needs::Nothing),
    (&[b",", b"|"], &["§13.2", "§5.4"], Needs::Nothing),
    (&[b"<", b">", b"<>"], &["§13.2"], Needs::Nothing),
    (
        &[b"<sep>", b"<LF>", b"<lt>", b"<#>", b"<CR>", b"<lt>sep>"],
        &["§13.5"],
        Needs::Nothing,
    ),
    (
        &[b"\"", b"\"\"", b"'", b"\\", b"\\t", b"\\n"],
        &["§5.3"],
        Needs::Nothing,
    ),
    (&[b"#", b"#_version_#"], &["§11.1"], Needs::Nothing),
    (
        &[
            "é".as_bytes(),
            "e\u{301}".as_bytes(),
            "日😀".as_bytes(),
            "x\u{feff}".as_bytes(),
            "\u{fffd}".as_bytes(),
        ],
        &["§4.1"],
        Needs::Nothing,
    ),
    (
        &[
            b"\x0b",
            b"\x0c",
            b"\x1c",
            "\u{85}".as_bytes(),
            "\u{a0}".as_bytes(),
            "\u{2028}".as_bytes(),
            "\u{3000}".as_bytes(),
        ],
        &["§10.2"],
        Needs::Nothing,
    ),
    (&[b"\rx"], &["§4.2"], Needs::Nothing),
    (
        &[b"-5", b"-", b"--", b"-q", b"--help"],
        &["§20.1.2"],
        Needs::Nothing,
    ),
    (&[b"\r"], &["TSVZ-REV-CR"], Needs::Settled),
    (&[b"\0"], &["TSVZ-REV-NUL"], Needs::OneDraft),
];

/// What a log may hold although no writer of this version would put it so.
const UNUSUAL: &[Choice] = &[
    (&[b"<#>"], &["§13.2"], Needs::Nothing),
    (
        &[b"<x>", b"<TAB>", b"<sepp>"],
        &["§13.4", "§13.6"],
        Needs::Nothing,
    ),
    (&[b"<CR>"], &["TSVZ-REV-CR"], Needs::OneDraft),
    (&[b"<NUL>"], &["TSVZ-REV-NUL"], Needs::OneDraft),
    (
        &[b"<Sep>", b"<lf>", b"<LT>"],
        &["TSVZ-REV-TOKEN-CASE"],
        Needs::Settled,
    ),
    (
        &[b"\xff", b"\xc3", b"\xed\xa0\x80", b"\xf0\x9f\x98"],
        &["TSVZ-REV-BAD-UTF8"],
        Needs::Settled,
    ),
    (
        &[b"\0", b"\0\0"],
        &["TSVZ-REV-ZERO-DAMAGE"],
        Needs::OneDraft,
    ),
    (&[b"<", b"<s"], &["§13.4"], Needs::Reference),
];

const KEY_STARTS: &[Choice] = &[
    NOTHING,
    NOTHING,
    NOTHING,
    (&[b"#", b"#_", b"#_defaults_#"], &["§8.3"], Needs::Nothing),
    (&[b" ", b" #"], &["§11.1", "§10.1"], Needs::Nothing),
    (&[b"<", b"<#>"], &["§13.5"], Needs::Nothing),
    (
        &["\u{feff}".as_bytes()],
        &["TSVZ-REV-BOM"],
        Needs::Reference,
    ),
];

impl Word {
    /// Adds one of the spellings that `scope` allows.
    pub(super) fn push(&mut self, u: &mut Unstructured<'_>, scope: &Scope, choices: &[Choice]) {
        let allowed: Vec<&Choice> = choices
            .iter()
            .filter(|(_, _, needs)| scope.allows(*needs))
            .collect();
        let (spellings, rules, _) = u.pick(&allowed);
        self.bytes.extend(u.pick(spellings));
        self.rules.extend(*rules);
    }

    pub(super) fn join(&mut self, bytes: &[u8], other: Self) {
        self.bytes.extend([bytes, &other.bytes].concat());
        self.rules.extend(other.rules);
    }

    pub(super) fn encoded(self, dialect: Dialect) -> Self {
        Self {
            bytes: dialect.encode(&self.bytes),
            ..self
        }
    }
}

/// A key that is never empty, a marker or an option. Some differ only in letter case.
pub(super) fn key(u: &mut Unstructured<'_>, scope: &Scope, index: usize) -> Word {
    let mut key = Word::default();
    key.push(u, scope, KEY_STARTS);
    key.bytes.push(b"kmKzb"[index]);
    if u.once_in(2) {
        key.push(u, scope, TEXT);
    }
    key
}

/// A value, which may be empty.
pub(super) fn value(u: &mut Unstructured<'_>, scope: &Scope) -> Word {
    let mut value = Word::default();
    for _ in 0..u.pick(&[1, 0, 2, 1]) {
        value.push(u, scope, TEXT);
    }
    value
}

/// A field as a log may spell it.
pub(super) fn field(u: &mut Unstructured<'_>, scope: &Scope, dialect: Dialect) -> Word {
    let mut field = value(u, scope).encoded(dialect);
    if u.once_in(6) {
        field.push(u, scope, UNUSUAL);
    }
    field
}
