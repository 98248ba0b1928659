//! The functions behind the cases of `vectors/cases/tsvz/sweeps.toml`.
//!
//! A tool pays a process for each input, so members travel together wherever they can: as lines of
//! one log, as parts of one store, as arguments of one command, or as requests to one handler.

mod arguments;
mod buffers;
mod containers;
mod digests;
mod headers;
mod history;
mod ill_formed;
mod lanes;
mod logs;
mod lookalikes;
mod names;
mod parts;
mod requests;
mod rewrites;
mod sizes;
mod updates;

use std::sync::Arc;

use serde::Deserialize;
use wireproof_core::sweep::{Joined, Sweep};
use wireproof_vectors::{Body, Draft};

use crate::model::Model;
use crate::record::Row;
use crate::scenario::Scenario;

pub(crate) const SWEEPS: &[Sweep] = &[
    Sweep::new("tokens", |reach| logs::TOKENS.read(reach)),
    Sweep::new("characters", |reach| logs::CHARACTERS.read(reach)),
    Sweep::new("line-ends", |reach| logs::LINE_ENDS.read(reach)),
    Sweep::new("whitespace", |reach| logs::WHITESPACE.read(reach)),
    Sweep::new("lengths", |reach| logs::LENGTHS.read(reach)),
    Sweep::new("widths", |reach| logs::WIDTHS.read(reach)),
    Sweep::new("counts", |reach| logs::COUNTS.read(reach)),
    Sweep::new("keys", |reach| logs::KEYS.read(reach)),
    Sweep::new("marker-names", |reach| logs::MARKER_NAMES.read(reach)),
    Sweep::new("states", |reach| logs::STATES.read(reach)),
    Sweep::new("updates", |reach| logs::UPDATES.read(reach)),
    Sweep::new("churn", |reach| logs::CHURN.read(reach)),
    Sweep::new("listings", logs::listed),
    Sweep::new("long-headers", headers::long_headers),
    Sweep::new("scrubbed", logs::scrubbed),
    Sweep::new("bulk-set", logs::set_in_bulk),
    Sweep::new("removed", logs::removed),
    Sweep::new("comments", headers::comments),
    Sweep::new("arguments", arguments::written),
    Sweep::new("ascii-delimiters", arguments::ascii_delimiters),
    Sweep::new("wide-delimiters", arguments::wide_delimiters),
    Sweep::new("routed-keys", arguments::routed_keys),
    Sweep::new("buffers", buffers::read),
    Sweep::new("bulk-buffers", buffers::bulk),
    Sweep::new("file-ends", buffers::file_ends),
    Sweep::new("torn-tails", buffers::torn_tails),
    Sweep::new("containers", containers::read),
    Sweep::new("containers-written", containers::written),
    Sweep::new("members", containers::members),
    Sweep::new("segments", digests::segments),
    Sweep::new("ill-formed", ill_formed::read),
    Sweep::new("ill-formed-written", ill_formed::written),
    Sweep::new("lookalike-markers", lookalikes::markers),
    Sweep::new("lookalike-checksums", lookalikes::checksums),
    Sweep::new("lookalike-keys", lookalikes::keys),
    Sweep::new("lookalike-requests", lookalikes::requests),
    Sweep::new("ordinals", parts::ordinals),
    Sweep::new("listed-codecs", parts::listed_codecs),
    Sweep::new("missing-codecs", parts::missing_codecs),
    Sweep::new("request-sizes", requests::sizes),
    Sweep::new("queue", requests::queue),
    Sweep::new("outside-appends", requests::outside_appends),
    Sweep::new("new-parts", requests::new_parts),
    Sweep::new("abandoned-batches", requests::abandoned_batches),
    Sweep::new("history", history::requests),
    Sweep::new("lives", history::lives),
    Sweep::new("rotated-markers", history::rotated_markers),
    Sweep::new("regrown", rewrites::regrown),
    Sweep::new("same-size", rewrites::same_size),
];

/// A sweep chooses its variants and codecs itself, so its scenarios have no families.
fn joined(label: impl Into<String>, scenario: Scenario) -> Joined {
    let scenario = Scenario {
        families: Some(Vec::new()),
        ..scenario
    };
    Joined::new(label, Body::Own(Arc::new(scenario)))
}

/// A scenario that is spelt as in a case file.
fn spelt(scenario: serde_json::Value) -> Scenario {
    Scenario::deserialize(scenario).expect("a sweep's scenario is well-formed")
}

/// The rows of a log that both drafts read alike.
fn rows_of(log: &str, delimiter: char) -> Vec<Row> {
    Model::replay(&[log], delimiter as u8, Draft::Original).rows()
}

#[cfg(test)]
mod tests {
    use wireproof_core::Suite;
    use wireproof_core::sweep::{Reach, plain_cases};

    use super::*;
    use crate::TsvzSuite;

    #[test]
    fn each_sweep_has_a_case_and_makes_valid_scenarios() {
        let mut cases = TsvzSuite.cases().unwrap();
        cases.retain(|case| Sweep::of(case).is_some());
        assert_eq!(cases.len(), SWEEPS.len());
        for case in cases
            .iter()
            .flat_map(|case| plain_cases(case, Reach::Usual))
        {
            let scenario: &Scenario = case.body.own().unwrap();
            assert_eq!(scenario.validate(), Ok(()), "{}", case.id);
        }
    }
}
