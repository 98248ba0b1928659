//! The format's hard limits, this implementation's own, and the two that a caller can set.

/// Bytes in a body.
pub const MAX_BODY_BYTES: usize = u32::MAX as usize;
/// Elements in a list, words in a composite list, and rows in a group.
pub const MAX_COUNT: usize = (1 << 29) - 1;
/// Pointers on one path, the root pointer included.
pub const MAX_DEPTH: u32 = 64;
/// Variants in a union.
pub const MAX_VARIANTS: usize = 1 << 16;
/// Variants in a union whose ordinals are stored one to a byte.
pub const MAX_BYTE_VARIANTS: usize = 256;
/// Group rows and delta-block values in one message.
pub const MAX_COLUMN_VALUES: usize = 1 << 26;

/// Levels of `<...>` in one type, after aliases and parameters are expanded.
pub const MAX_TYPE_NESTING: u32 = 128;
/// Levels in a value that cost no pointer: those of a default, or of lists joined inside groups.
pub const MAX_FREE_NESTING: u32 = 128;

/// `count`, if a list or a group may be that long.
pub(crate) fn list_length(count: u64) -> Option<usize> {
    // [TDBIN-WIRE-LIMITS]
    (count <= MAX_COUNT as u64).then_some(count as usize)
}

/// The type names and variants that expanding a root may visit, in a schema of so many bytes.
pub fn max_expansion_steps(source_bytes: usize) -> usize {
    source_bytes
        .saturating_mul(4)
        .saturating_add(1 << 14)
        .min(1 << 22)
}

/// What one decoded value is charged: its own size and an allocator's overhead.
pub const VALUE_COST: u64 = size_of::<crate::Value>() as u64 + 16;

/// How much an input may make this library allocate: so much, and so much more for each byte of it.
///
/// The default admits large messages and refuses small ones that ask for much.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// The bytes that unpacking or encoding may produce.
    pub output: usize,
    /// What each packed byte, or each value to be encoded, adds to `output`.
    pub output_per_byte: usize,
    /// The bytes that decoded values may take.
    pub memory: usize,
    /// What each byte of the input adds to `memory`.
    pub memory_per_byte: usize,
}

impl Limits {
    /// What the default allows the smallest input, for any input.
    pub const SMALL: Self = Self::fixed(32 << 20, 96 << 20);

    /// Limits that do not grow with the input.
    pub const fn fixed(output: usize, memory: usize) -> Self {
        Self {
            output,
            output_per_byte: 0,
            memory,
            memory_per_byte: 0,
        }
    }

    /// The output limit for an input of this size.
    pub fn output_for(self, size: usize) -> usize {
        self.output
            .saturating_add(self.output_per_byte.saturating_mul(size))
    }

    /// The memory limit for an input of this size.
    pub fn memory_for(self, size: usize) -> usize {
        self.memory
            .saturating_add(self.memory_per_byte.saturating_mul(size))
    }
}

impl Default for Limits {
    fn default() -> Self {
        // Packing shrinks a body by this much at most. A byte of optional booleans decodes to less.
        const GROWTH: usize = 1024;
        Self {
            output_per_byte: GROWTH,
            memory_per_byte: GROWTH,
            ..Self::SMALL
        }
    }
}
