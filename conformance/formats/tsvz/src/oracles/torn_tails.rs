//! Cut, read, append, read.

use crate::record::committed;
use arbitrary::Unstructured;

use super::store::{OnDisk, stored, trimmed};
use crate::generators::replay;
use wireproof_core::fuzz::Choose;
use wireproof_core::fuzz::Probe;

pub(super) fn check(input: &[u8], probe: &mut Probe) {
    let u = &mut Unstructured::new(input);
    let missing = usize::from(u.any::<u16>());
    let on_disk = OnDisk::new(u);
    let story = &on_disk.story;
    let parts: Vec<_> = story
        .parts
        .iter()
        .filter(|part| !part.name.ends_with(".rotated"))
        .collect();
    let (last, earlier) = parts.split_last().expect("a store has a part");
    let members = stored(last);
    let whole = members.concat();
    let kept = whole.len() - missing % (whole.len() + 1);
    on_disk.write(&last.name, &whole[..kept]);

    // A member that is cut gives as many of its lines as happen to decode; a whole one gives all.
    let text = last.members.concat();
    let whole_members = (0..=members.len())
        .rfind(|&count| members[..count].concat().len() <= kept)
        .unwrap_or_default();
    let is_plain = whole == text;
    let (least, most) = if is_plain {
        (kept, kept)
    } else {
        (last.members[..whole_members].concat().len(), text.len())
    };
    let mut texts: Vec<&[u8]> = (least..=most)
        .map(|length| committed(&text[..length]))
        .collect();
    texts.dedup();

    let new_row = [b"after".to_vec(), b"the cut".to_vec()];
    let rows_with = |text: &[u8], appended: &[u8]| {
        let mut parts: Vec<Vec<u8>> = earlier.iter().map(|part| part.members.concat()).collect();
        parts.extend([text.to_vec(), appended.to_vec()]);
        trimmed(replay(&parts, story.dialect).rows())
    };
    let read = || {
        let (status, rows) = on_disk.command(&["read"], b"");
        assert_eq!(
            status, 0,
            "a cut tail failed the read of {story:?}, cut to {kept}"
        );
        trimmed(rows)
    };
    let before = read();
    texts.retain(|text| rows_with(text, b"") == before);
    assert!(
        !texts.is_empty(),
        "the rows {before:?} are no prefix of {story:?}, cut to {kept}"
    );
    let (status, _) = on_disk.command(&[&b"set"[..], &new_row[0], &new_row[1]], b"");
    // The revised draft forbids mending a member, so a writer can only refuse where a new one would not be found.
    let is_unmendable = !is_plain && on_disk.draft == wireproof_vectors::Draft::Revised;
    // A tail with a CR inside it, or that is not text, may be somebody's data and is not cut off.
    let tail = &text[committed(&text[..least]).len()..most];
    let may_be_data = tail
        .windows(2)
        .any(|pair| pair[0] == b'\r' && pair[1] != b'\n')
        || str::from_utf8(tail).is_err_and(|error| error.error_len().is_some());
    let appended = if status == 1 && (is_unmendable || may_be_data) {
        Vec::new()
    } else {
        assert_eq!(status, 0, "an append failed on {story:?}, cut to {kept}");
        story.dialect.line(&new_row)
    };
    let after = read();
    assert!(
        texts.iter().any(|text| rows_with(text, &appended) == after),
        "an append gave {after:?} after {before:?} on {story:?}, cut to {kept}"
    );
    if kept < whole.len() {
        probe.useful();
        probe.rules(if is_plain {
            &["§4.3", "§4.4", "§4.5"][..]
        } else {
            &["TSVZ-REV-BAD-MEMBER"]
        });
    }
}
