//! What the operations of §20.2 do to a store.

use crate::scenario::Step;

/// How an operation treats the files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Effect {
    Reads,
    Appends,
    Rewrites,
}

/// The name of a step's plain operation.
pub(super) fn name(step: &Step) -> Option<String> {
    Some(String::from_utf8_lossy(&step.op.as_ref()?.first()?.to_vec()).into_owned())
}

/// The arguments of a step's plain operation.
pub(super) fn arguments(step: &Step) -> Vec<Vec<u8>> {
    step.op
        .iter()
        .flatten()
        .skip(1)
        .map(|word| word.to_vec())
        .collect()
}

pub(super) fn is_one_of(step: &Step, names: &[&str]) -> bool {
    name(step).is_some_and(|name| names.contains(&name.as_str()))
}

/// The effect of a step's plain operation, if it has one that works on the files.
pub(super) fn effect(step: &Step) -> Option<Effect> {
    match name(step)?.as_str() {
        "read" | "get" | "has" | "len" | "keys" | "verify" | "parts" => Some(Effect::Reads),
        "set" | "append" | "delete" | "pop" | "popitem" | "setdefault" => Some(Effect::Appends),
        "clear" | "scrub" => Some(Effect::Rewrites),
        _ => None,
    }
}

pub(super) fn may_write(step: &Step) -> bool {
    step.acts() && effect(step) != Some(Effect::Reads)
}

/// Whether it takes its records from standard input.
pub(super) fn is_bulk(step: &Step) -> bool {
    is_one_of(step, &["set", "append", "delete"]) && arguments(step) == [b"-"]
}

/// Whether its output has TAB between fields in every variant.
pub(super) fn prints_tabs(step: &Step) -> bool {
    let is_listing =
        |word: &wireproof_vectors::Bytes| matches!(&word.to_vec()[..], b"verify" | b"parts");
    step.send.is_some()
        || is_one_of(step, &["verify", "parts"])
        || step.args.iter().flatten().any(is_listing)
}

/// Whether its outcome depends on how many parts the store has.
pub(super) fn depends_on_parts(step: &Step) -> bool {
    let request = step.send.clone().unwrap_or_default().to_vec();
    let sent = request
        .split(|byte| b"\t\n".contains(byte))
        .take(2)
        .map(<[u8]>::to_vec);
    step.words()
        .chain(sent)
        .any(|word| matches!(&word[..], b"scrub" | b"clear" | b"parts"))
}

/// Whether a step is no more than file changes, an operation on the scenario's store, and checks.
pub(super) fn is_plain(step: &Step) -> bool {
    let is_staged = step.terminal
        || step.pipe
        || step.lock.is_some()
        || step.decoy.is_some()
        || step.store.is_some();
    !is_staged && (!step.acts() || effect(step).is_some())
}
