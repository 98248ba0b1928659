//! What tells one fault of a TSVZ tool from another.

mod features;
mod groundwork;
mod logs;

use std::sync::Arc;

use wireproof_core::diagnosis::Simpler;
use wireproof_vectors::Body;

use crate::modelled;
use crate::record::stem;
use crate::scenario::{Codec, Expect, Scenario, Step};
pub(crate) use features::features;
pub(crate) use groundwork::groundwork;

fn read(like: &Scenario, log: &[u8]) -> Option<Body> {
    let case = modelled::with_input(like, log)?;
    case.open.is_none().then_some(case.body)
}

/// A log that is only read, made plainer or smaller; or the first steps alone, whose expectations still hold.
pub(crate) fn simpler(scenario: &Scenario) -> Simpler<'_> {
    let is_only_read = scenario.files.is_empty() && scenario.steps.is_empty();
    let log = modelled::input_of(scenario).filter(|_| is_only_read);
    let reads = log.into_iter().flat_map(|log| {
        let plain = Scenario {
            store: Some(stem(scenario.store()).to_owned()),
            draft: scenario.draft,
            ..Scenario::default()
        };
        let uncompressed = Codec::of(scenario.store()).and_then(|_| read(&plain, &log));
        let others = logs::plainer(&log).into_iter().chain(logs::smaller(log));
        uncompressed
            .into_iter()
            .chain(others.filter_map(|log| read(scenario, &log)))
    });

    let steps = scenario.steps.len() + usize::from(scenario.closing_read().is_some());
    let halved = |&left: &usize| (left > 1).then(|| left.div_ceil(2));
    let prefixes = std::iter::successors(halved(&steps), halved).map(move |left| steps - left);
    let prefixes = prefixes.filter(|&kept| scenario.steps[..kept].iter().any(Step::acts));
    let prefixes = prefixes.map(|kept| Scenario {
        steps: scenario.steps[..kept].to_vec(),
        expect: Expect::default(),
        either: Vec::new(),
        should: None,
        ..scenario.clone()
    });
    Box::new(reads.chain(prefixes.map(|it| Body::Own(Arc::new(it)))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_oddity_of_a_log_is_taken_out_in_turn() {
        let scenario = Scenario {
            store: Some("s.tsvz.gz".into()),
            log: Some("#_Defaults_#\tx\né<lt>\t1\n".into()),
            ..Scenario::default()
        };
        let shown = |body: Body| {
            let scenario: &Scenario = body.own().unwrap();
            let log = modelled::input_of(scenario).unwrap();
            format!("{} {}", scenario.store(), String::from_utf8(log).unwrap())
        };
        let expected = [
            "s.tsvz #_Defaults_#\tx\né<lt>\t1\n",
            "s.tsvz.gz é<lt>\t1\n",
            "s.tsvz.gz #_defaults_#\tx\né<lt>\t1\n",
            "s.tsvz.gz #_Defaults_#\tx\naa<lt>\t1\n",
            "s.tsvz.gz #_Defaults_#\tx\néalt>\t1\n",
        ];
        assert_eq!(
            Vec::from_iter(simpler(&scenario).take(5).map(shown)),
            expected
        );
    }
}
