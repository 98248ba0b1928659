//! Reads a manifest back from the file in which it was frozen.

use super::{FAMILY, VERSION, fnv1a, render};
use crate::compat;
use crate::error::{Code, Error, Result};
use crate::layout::{Layout, Types};
use crate::syntax::Schema;

/// The manifest in a file, if it is in our syntax. A byte-order mark and blank space around it,
/// which editors add, are no part of it.
pub fn in_our_syntax(file: &[u8]) -> Option<&str> {
    let text = str::from_utf8(file)
        .ok()?
        .trim_start_matches('\u{feff}')
        .trim();
    text.starts_with(FAMILY).then_some(text)
}

/// Rebuilds the types that a manifest in our syntax describes. They are named `T0`, `T1` and so on,
/// and their fields and variants `_0`, `_1`.
pub fn parse(manifest: &str) -> Result<Types> {
    let entries = (manifest.strip_prefix(FAMILY))
        .and_then(|rest| rest.strip_prefix(VERSION)?.strip_prefix(";layout="))
        .ok_or_else(|| refuse("it is not in version 1 of this tool's syntax"))?;
    let rebuild = || {
        let (layout, entries) = entries.split_once(';')?;
        let source: String = entries.split(';').map(declaration).collect::<Option<_>>()?;
        let layout = Layout::from_number(layout.parse().ok()?)?;
        Types::new(&Schema::parse(&source).ok()?, "T0", layout).ok()
    };
    // The places follow from the types, so rendering them again checks every one.
    rebuild()
        .filter(|types| render(types) == manifest)
        .ok_or_else(|| refuse("it was edited or cut short: no schema has this layout"))
}

/// An entry as a declaration in the schema language.
fn declaration(entry: &str) -> Option<String> {
    let fields = |text: &str| -> String {
        let typed = text
            .split_terminator(',')
            .filter_map(|field| field.split('@').next());
        typed.map(|field| format!("_{field},")).collect()
    };
    let (name, rest) = entry.split_once('=')?;
    let (class, body) = rest.strip_suffix('}')?.split_once('{')?;
    if class.starts_with("record") {
        return Some(format!("type {name} {{{}}}\n", fields(body)));
    }
    let variants = body
        .split('|')
        .map(|variant| match variant.split_once('(') {
            Some((ordinal, payload)) => format!("_{ordinal} {{{}}},", fields(payload)),
            None => format!("_{variant},"),
        });
    Some(format!(
        "union {name} {{{}}}\n",
        variants.collect::<String>()
    ))
}

/// The hash of a frozen manifest, once `current` is known to keep all its facts.
pub(crate) fn frozen_hash(file: &[u8], current: &Types) -> Result<u64> {
    let Some(manifest) = in_our_syntax(file) else {
        return match mistaken_for_a_manifest(file) {
            Some(reason) => Err(refuse(reason)),
            None => Ok(fnv1a(file)),
        };
    };
    let changes = compat::compare(&parse(manifest)?, current);
    // [TDBIN-SCHEMA-HASH] A release that only appends keeps the hash; any other must not.
    match changes.into_iter().find(|change| change.breaking) {
        None => Ok(fnv1a(manifest.as_bytes())),
        Some(change) => {
            let message = format_args!("{}, which breaks the frozen manifest", change.description);
            Err(Error::at_path(Code::BreakingChange, &change.place, message).under(change.rule))
        }
    }
}

/// Why a file is no manifest in any syntax. Hashing it would put a wrong hash into every frame.
fn mistaken_for_a_manifest(file: &[u8]) -> Option<&'static str> {
    let Some(text) = str::from_utf8(file).ok().filter(|it| !it.contains('\0')) else {
        return Some("it is not UTF-8 text");
    };
    if text.trim_start_matches('\u{feff}').trim().is_empty() {
        Some("it is empty")
    } else if Schema::parse(text).is_ok_and(|it| !it.declarations.is_empty()) {
        Some("it is a schema, from which a manifest has to be frozen first")
    } else {
        text.contains(FAMILY)
            .then_some("other text stands before it")
    }
}

fn refuse(reason: &str) -> Error {
    Error::at_path(Code::BadManifest, "the manifest", reason)
}
