//! Compressed members, whole and damaged.

use arbitrary::Unstructured;
use wireproof_tsvz::{Codec, Dialect, Draft, Replay, Variant};
use zstd::zstd_safe::find_frame_compressed_size;

use super::store::compress;
use wireproof_core::fuzz::Choose;
use wireproof_core::fuzz::Probe;

const MEMBERS: usize = 3;

/// No one damaged byte turns a key of one member into that of another.
fn key(member: usize, row: usize) -> String {
    format!("{}{row}", ["alpha", "omicron", "zed"][member])
}

pub(super) fn check(input: &[u8], probe: &mut Probe) {
    let u = &mut Unstructured::new(input);
    let (codec, draft) = (
        u.pick(&Codec::ALL),
        u.pick(&[Draft::Original, Draft::Revised]),
    );
    let policy = u.pick(&["recover", "skip", "stop"]);
    let rows = u.pick(&[1, 3, 40]);
    let text = |member| {
        (0..rows)
            .map(|row| format!("{}\t{row}\n", key(member, row)))
            .collect::<String>()
    };
    let mut members: Vec<Vec<u8>> = (0..MEMBERS)
        .map(|member| compress(codec, text(member).as_bytes()))
        .collect();

    let victim = u.below(MEMBERS);
    let at = u.below(members[victim].len());
    // A cut member may be made whole by the start of the next, which is then the damaged one.
    let mut is_absorbed = false;
    let is_damaged = match u.below(5) {
        0 => false,
        1 if codec == Codec::Gzip => {
            members[victim].splice(..0, vec![0; at]);
            false
        }
        1 | 2 => {
            let missing = members[victim].split_off(at.max(1));
            // The last byte of a bzip2 stream is partly padding.
            let next = members.get(victim + 1);
            is_absorbed = next.is_some_and(|next| next.starts_with(&missing))
                || (codec == Codec::Bzip2 && missing.len() == 1);
            true
        }
        3 => {
            members[victim][at] ^= u.any::<u8>() | 1;
            true
        }
        _ => {
            let tail = members[victim].len() - at;
            members[victim].splice(at.., vec![0; tail]);
            true
        }
    };
    let mut replay = Replay::of(
        Dialect::strict(Variant::Tab, draft),
        format!("#_on_corruption_#\t{policy}\n").as_bytes(),
    );
    replay.add_part("s.tsvz.1", Some(codec), &members.concat());

    let has_member = |member| {
        (0..rows).all(|row| {
            replay
                .get(&key(member, row))
                .is_some_and(|found| found[1] == row.to_string())
        })
    };
    let is_exact = (0..MEMBERS).all(has_member) && replay.len() == MEMBERS * rows;
    // Zeros alone in place of a gzip member are padding, and nothing shows the loss.
    let is_padding = members[victim].iter().all(|&byte| byte == 0);
    assert!(
        (0..victim).all(has_member),
        "damage took rows from an earlier member"
    );
    assert!(
        is_damaged || (is_exact && replay.findings().is_empty()),
        "whole members were not read as one stream"
    );
    assert!(
        is_exact || is_padding || !replay.findings().is_empty(),
        "rows were lost or changed in silence"
    );
    // No check covers a zstd header, so damage can make a well-formed frame with other settings.
    let is_past_limit = codec == Codec::Zstd
        && find_frame_compressed_size(&members[victim]) == Ok(members[victim].len())
        && replay
            .fault()
            .is_some_and(|fault| fault.to_string().contains("past a limit"));
    if draft == Draft::Revised && policy != "stop" && !is_past_limit {
        assert!(
            (victim + 1 + usize::from(is_absorbed)..MEMBERS).all(has_member)
                && replay.fault().is_none(),
            "reading did not resume after the damage"
        );
        probe.rule("TSVZ-REV-ON-CORRUPTION");
    }
    probe.useful();
    probe.rule(if is_damaged {
        "TSVZ-REV-BAD-MEMBER"
    } else {
        "TSVZ-REV-MEMBERS"
    });
    if is_damaged && codec == Codec::Zstd {
        probe.rule("TSVZ-REV-ZSTD-CHECKSUM");
    }
}
