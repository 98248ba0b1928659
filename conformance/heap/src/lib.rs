//! Linking this crate makes a binary count what each of its threads allocates.
//!
//! The counting has no branch, not even for overflow: libFuzzer would trace each one, at every
//! allocation. That is why no ready-made counter is used.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use wireproof_fuzzing::Heap;

thread_local! {
    /// Negative once the work has freed more than it allocated.
    static HELD: Cell<i64> = const { Cell::new(0) };
    static PEAK: Cell<i64> = const { Cell::new(0) };
    static TOTAL: Cell<u64> = const { Cell::new(0) };
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: every request goes to `System` unchanged, and the counting neither allocates nor panics.
unsafe impl GlobalAlloc for Counting {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        HELD.set(HELD.get().wrapping_add(layout.size() as i64));
        PEAK.set(PEAK.get().max(HELD.get()));
        TOTAL.set(TOTAL.get().wrapping_add(layout.size() as u64));
        // SAFETY: the caller's promises are the ones that `System` needs.
        unsafe { System.alloc(layout) }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        HELD.set(HELD.get().wrapping_sub(layout.size() as i64));
        // SAFETY: `block` came from `System`, with this layout.
        unsafe { System.dealloc(block, layout) }
    }
}

/// A [`wireproof_fuzzing::Meter`] for the calling thread. Calls must not nest.
pub fn meter(work: &mut dyn FnMut()) -> Heap {
    HELD.set(0);
    PEAK.set(0);
    TOTAL.set(0);
    work();
    Heap {
        peak: PEAK.get().cast_unsigned(),
        total: TOTAL.get(),
    }
}
