//! Spreading a log over files: parts, codecs, members and torn tails.

use crate::record::BYTE_ORDER_MARK;
use crate::scenario::Codec;
use arbitrary::Unstructured;

use super::Needs;
use super::state::State;
use wireproof_core::fuzz::Choose;

/// Ascending by value, but by neither name nor length.
const ORDINALS: [&str; 12] = [
    "0",
    "1",
    "002",
    "9",
    "a",
    "0B",
    "f",
    "10",
    "1e3",
    "ffffffffffffffff",
    "10000000000000000",
    "0190c3a17b2e7c3d8f4e5a6b7c8d9e0f",
];

/// One file of a store.
#[derive(Clone, Debug)]
pub struct Part {
    /// Its name, whose suffix says whether it is compressed.
    pub name: String,
    /// Its text, in the pieces that are compressed apart.
    pub members: Vec<Vec<u8>>,
}

/// The store's name and its files.
pub(super) fn lay_out(
    u: &mut Unstructured<'_>,
    state: &mut State<'_>,
    extension: &str,
) -> (String, Vec<Part>) {
    let text = state.text.clone();
    let mut lines: &[&[u8]] = &text
        .split_inclusive(|&byte| byte == b'\n')
        .collect::<Vec<_>>();
    let base = format!("s.{extension}");
    let count = u.pick(&[1, 1, 1, 2, 3]);
    let mut ordinal = (count > 1 && u.once_in(2)).then(|| u.below(4));
    let mut parts = Vec::new();
    for left in (0..count).rev() {
        let mut length = if left == 0 {
            lines.len()
        } else {
            u.below(lines.len() + 1)
        };
        // At the start of a part, this key's first character would be taken for a byte-order mark.
        while lines
            .get(length)
            .is_some_and(|line| line.starts_with(BYTE_ORDER_MARK))
        {
            length += 1;
        }
        let own = lines.split_off(..length).unwrap_or_default();
        let name = ordinal.map_or_else(
            || base.clone(),
            |index| format!("{base}.{}", ORDINALS[index]),
        );
        // A compressed part 0 beside numbered parts is an open point.
        let may_compress = count == 1 || ordinal.is_some();
        parts.push(part(u, state, name, own, may_compress, left == 0));
        ordinal = Some(ordinal.map_or(0, |index| index + 1) + u.below(4));
    }
    if count == 1 {
        return (parts[0].name.clone(), parts);
    }
    state.note(&["§17.3", "§17.1", "§17.2", "§17.4", "§17.5"]);
    if parts.iter().any(|part| part.name.contains(ORDINALS[11])) {
        state.note(&["§17.6"]);
    }
    if state.rules.contains(&"§15.4") {
        state.note(&["§15.7"]);
    }
    if u.once_in(3) {
        state.note(&["§19.5"]);
        parts.push(Part {
            name: format!("{base}.77.rotated"),
            members: vec![state.dialect.line(&[b"ghost".into(), b"1".into()])],
        });
    }
    (base, parts)
}

fn part(
    u: &mut Unstructured<'_>,
    state: &mut State<'_>,
    mut name: String,
    lines: &[&[u8]],
    may_compress: bool,
    is_active: bool,
) -> Part {
    let mut members = vec![lines.concat()];
    let suffixes: Vec<&str> = Codec::SUFFIXES
        .iter()
        .filter(|(_, codec)| state.scope.features.contains(&codec.feature()))
        .map(|(suffix, _)| *suffix)
        .collect();
    if u.once_in(4) && may_compress && !suffixes.is_empty() {
        // Which container `.lzma` means is open.
        name = format!("{name}.{}", u.pick(&suffixes).replace("lzma", "xz"));
        state.note(&["§16.1", "§16.2", "§16.3"]);
        if u.once_in(2) {
            let (first, second) = lines.split_at(lines.len() / 2);
            members = vec![first.concat(), second.concat()];
            state.note(&["TSVZ-REV-MEMBERS"]);
        }
    }
    if u.once_in(8)
        && state.scope.allows(Needs::Settled)
        && !members.concat().starts_with(BYTE_ORDER_MARK)
    {
        members[0].splice(..0, BYTE_ORDER_MARK.to_vec());
        state.note(&["TSVZ-REV-BOM"]);
    }
    // The revised draft lets a writer join its record to half a line inside a sound member.
    let may_tear = !is_active || Codec::of(&name).is_none() || state.scope.is_reference;
    if u.once_in(4)
        && may_tear
        && let Some(last) = members.last_mut()
    {
        // A CR inside the tail may end a line of somebody's data, which a writer need not cut off.
        let mut key = state.key(u).bytes;
        key.retain(|&byte| byte != b'\r' || !is_active);
        let whole = [
            &state.dialect.encode(&key),
            &[state.dialect.delimiter][..],
            "torn<lt>é\r".as_bytes(),
        ]
        .concat();
        last.extend(&whole[..whole.len() - u.below(whole.len())]);
        state.note(&["§4.3", "§4.4", "§4.5"]);
    }
    Part { name, members }
}
