//! Raw logs against the model.

use crate::{record, scenario::Marker};
use wireproof_tsvz::{Dialect, Replay, Variant};
use wireproof_vectors::Draft;

use super::store::{reference_draft, rows_of, trimmed};
use crate::generators::{digests, replay};
use wireproof_core::fuzz::Probe;

/// First bytes that give `.tsvz` under each draft, and a loose `.csv`.
pub(super) const SEED_SETTINGS: [u8; 3] = [0, 0b100, 0b1001];

/// Stands between parts; it is never valid UTF-8.
const PART_BREAK: u8 = 0xfe;

pub(super) fn check(input: &[u8], probe: &mut Probe) {
    let Some((&setting, log)) = input.split_first() else {
        return;
    };
    let variant = Variant::ALL[usize::from(setting & 0b11)];
    let draft = Draft::ALL[usize::from(setting >> 2 & 1)];
    let is_loose = setting & 0b1000 != 0;
    let chunk = usize::from(setting >> 4) + 1;
    let dialect = if is_loose {
        Dialect::loose(variant, None, reference_draft(draft))
    } else {
        Dialect::strict(variant, reference_draft(draft))
    };
    let parts: Vec<&[u8]> = log
        .splitn(if is_loose { 1 } else { 4 }, |&byte| byte == PART_BREAK)
        .collect();

    let mut whole = Replay::new(dialect);
    parts
        .iter()
        .for_each(|part| whole.add_part("part", None, part));
    let rows = rows_of(&whole);
    if !rows.is_empty() {
        probe.useful();
    }
    if whole.fault().is_none() {
        let snapshot = Replay::of(dialect, &whole.snapshot());
        assert_eq!(rows_of(&snapshot), rows, "a snapshot reads differently");
        let state = |replay: &Replay| {
            let markers = replay.markers();
            (
                markers.strip,
                markers.fill,
                markers.return_defaults,
                trimmed([markers.defaults.to_vec()]),
            )
        };
        assert_eq!(
            state(&snapshot),
            state(&whole),
            "a snapshot has other markers"
        );
        let cleared = Replay::of(dialect, &whole.cleared());
        assert!(
            cleared.is_empty() && state(&cleared) == state(&whole),
            "clearing kept a row or lost a marker"
        );
        probe.rule("§19.4");
    }
    if is_loose {
        return;
    }

    let mut pieces = Replay::new(dialect);
    for part in &parts {
        pieces.begin_part("part");
        part.chunks(chunk).for_each(|piece| pieces.feed(piece));
    }
    assert_eq!(
        rows_of(&pieces),
        rows,
        "the rows depend on how the bytes arrive"
    );

    let delimiter = variant.delimiter() as u8;
    let model = replay(
        &parts,
        record::Dialect {
            delimiter,
            draft: Some(draft),
        },
    );
    assert_eq!(rows, trimmed(model.rows()), "the rows are not the model's");
    assert_eq!(
        whole.markers().return_defaults,
        model.marker(Marker::ReturnDefaultsWhenMissing) == [b"true"],
        "a marker is not the model's"
    );
    probe.rules(["§7.1", "§7.2", "§7.3"]);

    // The naive digests know nothing of damaged lines.
    if draft == Draft::Original || delimiter == 0 || !log.contains(&0) {
        let segments = digests::segments(&parts, delimiter);
        let expected: Vec<_> = segments
            .iter()
            .filter(|segment| segment.is_mismatch())
            .map(|segment| (segment.line as u64, &segment.computed))
            .collect();
        let found: Vec<_> = whole
            .mismatches()
            .iter()
            .map(|mismatch| (mismatch.line, &mismatch.computed))
            .collect();
        assert_eq!(found, expected, "the mismatches are not the model's");
        if !segments.is_empty() {
            probe.rules(["§15.3", "§15.4"]);
        }
    }
}
