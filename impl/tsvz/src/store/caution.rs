//! What a read tolerates and a rewrite would destroy for good. The format would let it go on.

use std::path::Path;

use crate::{Finding, Problem, Replay};

/// The first tolerated finding that stands in the way of a rewrite.
pub(super) fn objection(replay: &Replay, with_rows: bool) -> Option<&Finding> {
    let is_defined = |finding: &Finding| {
        matches!(finding.problem, Problem::ZeroByte | Problem::IllFormedText)
            && replay.dialect.draft.defines_odd_bytes()
    };
    let mut findings = replay.findings().iter();
    findings.find(|finding| with_rows && is_inexact(finding) && !is_defined(finding))
}

/// The parts to keep a copy of, if the rewrite goes on.
pub(super) fn worth_saving(replay: &Replay, with_rows: bool) -> Vec<&Path> {
    let is_lost = |finding: &&Finding| {
        finding.fatal
            || matches!(finding.problem, Problem::CorruptMember(_))
            || (with_rows && is_inexact(finding))
    };
    let lost = replay.findings().iter().filter(is_lost);
    let mut parts = Vec::from_iter(lost.map(|finding| finding.part.as_path()));
    parts.dedup();
    parts
}

/// Whether someone could make more of the bytes than the read did.
fn is_inexact(finding: &Finding) -> bool {
    !matches!(
        finding.problem,
        Problem::TornTail | Problem::CutShort(_) | Problem::InvalidMarker
    )
}
