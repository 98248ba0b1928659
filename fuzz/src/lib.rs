//! The glue between libFuzzer and a [`Target`].

use std::cell::RefCell;

use wireproof_fuzzing::{Harness, Heap, Target};

/// Makes this binary the fuzzer of a constant in [`wireproof_fuzzing::oracles`].
#[macro_export]
macro_rules! target {
    ($format:ident::$target:ident) => {
        libfuzzer_sys::fuzz_target!(|input: &[u8]| {
            $crate::run(&wireproof_fuzzing::oracles::$format::$target, input)
        });
    };
}

/// Judges one input.
pub fn run(target: &Target, input: &[u8]) {
    thread_local! {
        static HARNESS: RefCell<Option<Harness>> = const { RefCell::new(None) };
    }
    HARNESS.with_borrow_mut(|harness| {
        harness
            .get_or_insert_with(|| Harness::new(*target, meter))
            .run(input);
    });
}

fn meter(work: &mut dyn FnMut()) -> Heap {
    let heap = allocation_counter::measure(work);
    Heap {
        peak: heap.bytes_max,
        total: heap.bytes_total,
    }
}
