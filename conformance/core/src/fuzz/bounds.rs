//! What one input may cost. To cost more is a finding.

use std::time::Duration;

/// Bytes allocated over a whole input may be this many times those held at once.
const TURNOVER: u64 = 64;

/// Limits that are linear in the size of the input. They cover the oracle as well as its subject.
#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    /// Heap bytes held at once, for an empty input.
    pub memory: u64,
    /// Further heap bytes for each byte of input.
    pub memory_per_byte: u64,
    /// Processor time for an empty input, with room for a sanitizer or a debug build.
    pub time: Duration,
    /// Further processor time for each byte of input.
    pub time_per_byte: Duration,
}

/// What some work asked of the allocator.
#[derive(Clone, Copy, Debug, Default)]
pub struct Heap {
    /// The most bytes held at once.
    pub peak: u64,
    /// The sum of all allocations: a measure of work that is the same on every machine.
    pub total: u64,
}

/// Does some work and measures it. That takes a global allocator, which only a binary may choose.
pub type Meter = fn(&mut dyn FnMut()) -> Heap;

impl Bounds {
    /// 1 MiB and 1 KiB a byte; a second and 100 µs a byte.
    pub const DEFAULT: Self = Self {
        memory: 1 << 20,
        memory_per_byte: 1 << 10,
        time: Duration::from_secs(1),
        time_per_byte: Duration::from_micros(100),
    };

    /// Panics if an input of this size has cost too much of the heap.
    pub fn enforce_heap(&self, size: usize, Heap { peak, total }: Heap) {
        let allowed = self.memory + self.memory_per_byte * size as u64;
        assert!(
            peak <= allowed,
            "memory bound: {peak} bytes held for {size} of input, and {allowed} allowed"
        );
        let allowed = allowed * TURNOVER;
        assert!(
            total <= allowed,
            "work bound: {total} bytes allocated for {size} of input, and {allowed} allowed"
        );
    }

    /// The processor time that an input of this size may take.
    pub fn time_for(&self, size: usize) -> Duration {
        self.time + self.time_per_byte * u32::try_from(size).unwrap_or(u32::MAX)
    }
}
