//! The glue between libFuzzer and a [`Target`].

use std::cell::RefCell;

use libfuzzer_sys::Corpus;
use wireproof_fuzzing::{Harness, Target};
use wireproof_heap::meter;

/// Makes this binary the fuzzer of a constant in [`wireproof_fuzzing::oracles`].
#[macro_export]
macro_rules! target {
    ($format:ident::$target:ident) => {
        libfuzzer_sys::fuzz_target!(|input: &[u8]| -> libfuzzer_sys::Corpus {
            // Code that is linked in has counters, which libFuzzer clears and scans for every input.
            const WITHOUT_SEEDS: wireproof_fuzzing::Target = wireproof_fuzzing::Target {
                seeds: |_| Vec::new(),
                ..wireproof_fuzzing::oracles::$format::$target
            };
            $crate::run(&WITHOUT_SEEDS, input)
        });
    };
}

/// Judges one input.
pub fn run(target: &Target, input: &[u8]) -> Corpus {
    thread_local! {
        static HARNESS: RefCell<Option<Harness>> = const { RefCell::new(None) };
    }
    HARNESS.with_borrow_mut(|harness| {
        let harness = harness.get_or_insert_with(|| Harness::new(*target, meter));
        harness.run(input);
        if harness.probe().was_dead_end() {
            Corpus::Reject
        } else {
            Corpus::Keep
        }
    })
}
