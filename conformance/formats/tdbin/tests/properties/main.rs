//! Property tests of the TDBIN reference, over the generators that its fuzz targets use.

mod capnproto;

use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};
use wireproof_core::fuzz::{Probe, Target};
use wireproof_suite_tdbin::oracles::{BOMBS, EVOLUTION, ROUND_TRIP};

/// Runs `property` on seeded entropy, which shrinks if it panics.
fn for_all(cases: u32, property: impl Fn(&[u8])) {
    let config = ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::with_cases(cases)
    };
    let outcome =
        TestRunner::new(config).run(&prop::collection::vec(any::<u8>(), 0..600), |entropy| {
            property(&entropy);
            Ok(())
        });
    outcome.unwrap();
}

/// The target's oracle holds, and its inputs reach these rules.
fn holds(target: Target, rules: &[&str]) {
    let probe = std::cell::RefCell::new(Probe::default());
    for_all(500, |entropy| {
        target.judge(entropy, &mut probe.borrow_mut())
    });
    for rule in rules {
        assert!(
            probe.borrow().rules_seen().any(|seen| seen == *rule),
            "no input reached {rule}"
        );
    }
}

#[test]
fn values_come_back_from_canonical_bytes() {
    holds(
        ROUND_TRIP,
        &[
            "TDBIN-LIST-COMPOSITE",
            "TDBIN-COL-UNION",
            "TDBIN-COL-VALIDITY",
            "TDBIN-SCHEMA-MONO",
        ],
    );
}

#[test]
fn appending_is_compatible_both_ways() {
    holds(
        EVOLUTION,
        &[
            "TDBIN-REC-SHORT",
            "TDBIN-COL-EVOLVE",
            "TDBIN-UNION-UNKNOWN",
            "TDBIN-EVOLVE-WIDTH",
        ],
    );
}

#[test]
fn depth_and_budgets_are_exact() {
    holds(
        BOMBS,
        &[
            "TDBIN-SAFE",
            "TDBIN-SAFE-DEPTH",
            "TDBIN-SAFE-AMPLIFY",
            "TDBIN-COL-SAFE",
        ],
    );
}
