//! A naive reader, written from Appendix B, that judges what a writer left on disk.
//!
//! Where the original draft is silent it reads as the revised one does.

use std::collections::{BTreeMap, HashMap};

use crate::scenario::Marker;
use wireproof_vectors::Draft;

use crate::record::{BYTE_ORDER_MARK, Dialect, Row, lines, marker_name};

const BOOLEANS: &[&str] = &["true", "false"];

/// Each marker with its name, its built-in value, and the words that it takes if it takes words.
const MARKERS: [(Marker, &str, &str, &[&str]); 9] = [
    (Marker::Version, "version", "1", &[]),
    (Marker::Defaults, "defaults", "", &[]),
    (
        Marker::StripTrailingWhites,
        "strip_trailing_whites",
        "true",
        BOOLEANS,
    ),
    (
        Marker::FillEmptyWithDefault,
        "fill_empty_with_default",
        "false",
        BOOLEANS,
    ),
    (
        Marker::ReturnDefaultsWhenMissing,
        "return_defaults_when_missing",
        "true",
        BOOLEANS,
    ),
    (
        Marker::Rotate,
        "rotate",
        "keep",
        &["keep", "rename", "delete"],
    ),
    (Marker::WriteAck, "write_ack", "memory", &["memory", "disk"]),
    (
        Marker::OnCorruption,
        "on_corruption",
        "recover",
        &["recover", "skip", "stop"],
    ),
    (Marker::MemberSize, "member_size", "1048576", &[]),
];

/// A store after replay.
#[derive(Clone, Debug)]
pub struct Model {
    dialect: Dialect,
    markers: BTreeMap<Marker, Row>,
    /// Each live key's position and resolved row.
    live: HashMap<Vec<u8>, (usize, Row)>,
    records: Vec<Row>,
}

impl Model {
    /// Replays the decompressed text of each part.
    pub fn replay<Part: AsRef<[u8]>>(parts: &[Part], delimiter: u8, draft: Draft) -> Self {
        let markers = MARKERS
            .iter()
            .map(|&(marker, _, built_in, _)| (marker, vec![built_in.into()]))
            .collect();
        let mut model = Self {
            dialect: Dialect {
                delimiter,
                draft: Some(draft),
            },
            markers,
            live: HashMap::new(),
            records: Vec::new(),
        };
        let parts = parts.iter().map(|part| {
            part.as_ref()
                .strip_prefix(BYTE_ORDER_MARK)
                .unwrap_or(part.as_ref())
        });
        for line in parts.flat_map(lines) {
            let line = line.strip_suffix(b"\r").unwrap_or(line);
            match memchr::memrchr(0, line).filter(|_| draft == Draft::Revised && delimiter != 0) {
                None => model.apply(line),
                Some(_) if model.is(Marker::OnCorruption, "stop") => break,
                Some(_) if model.is(Marker::OnCorruption, "skip") => {}
                Some(last_zero) => model.apply(&line[last_zero + 1..]),
            }
        }
        model
    }

    /// The resolved row of each live key, in order.
    pub fn rows(&self) -> Vec<Row> {
        let mut rows: Vec<_> = self.live.values().collect();
        rows.sort_by_key(|(position, _)| position);
        rows.into_iter().map(|(_, row)| row.clone()).collect()
    }

    /// Every data record, decoded but neither stripped nor resolved.
    pub fn records(&self) -> &[Row] {
        &self.records
    }

    /// The final values of a marker.
    pub fn marker(&self, marker: Marker) -> &[Vec<u8>] {
        &self.markers[&marker]
    }

    fn is(&self, marker: Marker, word: &str) -> bool {
        self.marker(marker) == [word.as_bytes()]
    }

    fn apply(&mut self, line: &[u8]) {
        let fields: Vec<&[u8]> = self.dialect.raw_fields(line).collect();
        if let Some(name) = marker_name(fields[0]) {
            return self.set_marker(name, self.dialect.split(line).split_off(1));
        }
        if line.is_empty() || line.starts_with(b"#") {
            return;
        }
        self.records.push(self.dialect.split(line));
        let mut row: Row = fields
            .iter()
            .map(|field| self.dialect.decode(self.stripped(field)))
            .collect();
        if row[0].is_empty() {
            return;
        }
        if row.len() == 1 {
            self.live.remove(&row[0]);
            return;
        }
        let fills = self.is(Marker::FillEmptyWithDefault, "true");
        for (index, default) in self.marker(Marker::Defaults).iter().enumerate() {
            match row.get_mut(index + 1) {
                None => row.push(default.clone()),
                Some(cell) if fills && cell.is_empty() => cell.clone_from(default),
                Some(_) => {}
            }
        }
        let position = self
            .live
            .get(&row[0])
            .map_or(self.records.len(), |&(position, _)| position);
        self.live.insert(row[0].clone(), (position, row));
    }

    fn stripped<'a>(&self, field: &'a [u8]) -> &'a [u8] {
        let strips = self.is(Marker::StripTrailingWhites, "true");
        let white = field
            .iter()
            .rev()
            .take_while(|byte| strips && b" \t".contains(byte))
            .count();
        &field[..field.len() - white]
    }

    fn set_marker(&mut self, name: &[u8], values: Row) {
        let Some(&(marker, _, built_in, words)) = MARKERS
            .iter()
            .find(|known| known.1.as_bytes().eq_ignore_ascii_case(name))
        else {
            return;
        };
        if marker == Marker::Defaults {
            self.markers.insert(marker, values);
            return;
        }
        let given =
            String::from_utf8_lossy(values.first().map_or(&[], Vec::as_slice)).to_ascii_lowercase();
        let number = given.trim_start_matches('0');
        let value = match given.as_str() {
            "" => built_in,
            "yes" | "on" | "1" if words == BOOLEANS => "true",
            "no" | "off" | "0" if words == BOOLEANS => "false",
            word if words.contains(&word) => word,
            _ if words.is_empty()
                && !number.is_empty()
                && number.bytes().all(|byte| byte.is_ascii_digit()) =>
            {
                number
            }
            _ => return,
        };
        self.markers.insert(marker, vec![value.into()]);
    }
}

#[cfg(test)]
mod tests {
    use crate::TsvzSuite;
    use crate::record::trimmed;
    use crate::scenario::Scenario;
    use crate::scenario::{Cell, File};
    use wireproof_core::Suite;

    use super::*;

    #[test]
    fn reads_each_plain_log_of_the_corpus_as_its_case_says() {
        let mut compared = 0;
        for case in TsvzSuite.cases().unwrap() {
            let Some(scenario) = case.body.own::<Scenario>() else {
                continue;
            };
            let (Some(File::Bytes(log)), Some(rows)) = (&scenario.log, &scenario.expect.rows)
            else {
                continue;
            };
            let is_plain = scenario.steps.is_empty()
                && scenario.files.is_empty()
                && scenario.store.is_none()
                && scenario.either.is_empty();
            let log = log.to_vec();
            if !is_plain || str::from_utf8(&log).is_err() {
                continue;
            }
            let bytes = |cell: &Cell| {
                if let Cell::Bytes(bytes) = cell {
                    bytes.to_vec()
                } else {
                    panic!("{}", case.id)
                }
            };
            let expected: Vec<Row> = rows
                .iter()
                .map(|row| trimmed(row.iter().map(bytes).collect()))
                .collect();
            for &draft in Draft::ALL
                .iter()
                .filter(|&&draft| scenario.draft.is_none_or(|only| only == draft))
            {
                let actual: Vec<Row> = Model::replay(&[&log], b'\t', draft)
                    .rows()
                    .into_iter()
                    .map(trimmed)
                    .collect();
                assert!(actual == expected, "{} under the {draft} draft", case.id);
                compared += 1;
            }
        }
        assert!(compared > 200, "{compared}");
    }
}
