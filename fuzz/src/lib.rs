//! The glue between libFuzzer and a [`Target`].

use std::cell::RefCell;

use wireproof_fuzzing::{Harness, Heap, Target};

/// Makes this binary the fuzzer of a constant in a suite's `oracles`.
#[macro_export]
macro_rules! target {
    ($format:ident::$target:ident) => {
        libfuzzer_sys::fuzz_target!(|input: &[u8]| {
            $crate::run(&wireproof_harness::$format::oracles::$target, input)
        });
    };
}

/// Judges one input.
pub fn run(target: &Target, input: &[u8]) {
    thread_local! {
        static HARNESS: RefCell<Option<Harness>> = const { RefCell::new(None) };
    }
    HARNESS.with_borrow_mut(|harness| {
        let harness = harness.get_or_insert_with(|| Harness::new(*target, meter));
        harness.run(input);
    });
}

fn meter(work: &mut dyn FnMut()) -> Heap {
    let used = allocation_counter::measure(work);
    Heap {
        peak: used.bytes_max,
        total: used.bytes_total,
    }
}
