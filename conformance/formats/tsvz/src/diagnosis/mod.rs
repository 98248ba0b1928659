//! What tells one fault of a TSVZ tool from another.

mod features;

use std::sync::Arc;

use wireproof_core::diagnosis::{Simpler, without_stretches};
use wireproof_vectors::Body;

use crate::modelled;
use crate::scenario::{Expect, Scenario};
pub(crate) use features::features;

/// The log alone, less some lines; or the first steps alone, whose expectations still hold.
pub(crate) fn simpler(scenario: &Scenario) -> Simpler<'_> {
    let log = modelled::input_of(scenario).filter(|_| scenario.files.is_empty());
    let logs = log.into_iter().flat_map(|log| {
        let lines = Vec::from_iter(
            log.split_inclusive(|&byte| byte == b'\n')
                .map(<[u8]>::to_vec),
        );
        let whole = (!scenario.steps.is_empty()).then_some(log);
        // If the whole log reads well, so that a step is to blame, no part of it is worth a try.
        let fewer = without_stretches(lines, if whole.is_some() { 0 } else { 8 });
        whole.into_iter().chain(fewer.map(|lines| lines.concat()))
    });
    let reads = logs.filter_map(|log| modelled::with_input(scenario, &log));
    let reads = reads
        .filter(|case| case.open.is_none())
        .map(|case| case.body);

    let steps = scenario.steps.len() + usize::from(scenario.closing_read().is_some());
    let prefixes = (1..steps).filter(|&kept| scenario.steps[kept - 1].acts());
    let prefixes = prefixes.map(|kept| Scenario {
        steps: scenario.steps[..kept].to_vec(),
        expect: Expect::default(),
        either: Vec::new(),
        should: None,
        ..scenario.clone()
    });
    Box::new(reads.chain(prefixes.map(|it| Body::Own(Arc::new(it)))))
}
