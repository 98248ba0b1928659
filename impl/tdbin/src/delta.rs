//! Delta blocks: how layout 2 stores integers.

pub(crate) const HEADER: usize = 21;

/// A block whose length agrees with its header.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Block<'a> {
    pub count: usize,
    pub first: i64,
    pub floor: u64,
    pub width: u8,
    entries: &'a [u8],
}

impl<'a> Block<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Self, &'static str> {
        let header = || {
            let (count, rest) = bytes.split_first_chunk()?;
            let (first, rest) = rest.split_first_chunk()?;
            let (floor, rest) = rest.split_first_chunk()?;
            let (&width, entries) = rest.split_first()?;
            Some(Self {
                count: u32::from_le_bytes(*count) as usize,
                first: i64::from_le_bytes(*first),
                floor: u64::from_le_bytes(*floor),
                width,
                entries,
            })
        };
        let block = header().ok_or("a delta block is shorter than its 21-byte header")?;
        // [TDBIN-COL-INTBLOCK]
        match block {
            Self { count: 0, .. } => Err("a delta block has a count of 0"),
            Self { width: 65.., .. } => Err("a delta block is over 64 bits wide"),
            Self {
                count,
                width,
                entries,
                ..
            } if entries.len() as u64 != entry_bytes(count, width) => {
                Err("a delta block's length disagrees with its count and width")
            }
            _ => Ok(block),
        }
    }

    /// Value `index`, given the one before it.
    pub fn value(&self, index: usize, previous: i64) -> i64 {
        let Some(entry) = index.checked_sub(1) else {
            return self.first;
        };
        let bit = entry as u64 * u64::from(self.width);
        let rest = &self.entries[(bit / 8) as usize..];
        let mut window = [0; 16];
        let available = rest.len().min(window.len());
        window[..available].copy_from_slice(&rest[..available]);
        let entry = u128::from_le_bytes(window) >> (bit % 8) & ((1 << self.width) - 1);
        let zigzag = (entry as u64).wrapping_add(self.floor);
        previous.wrapping_add((zigzag >> 1) as i64 ^ -((zigzag & 1) as i64))
    }
}

fn entry_bytes(count: usize, width: u8) -> u64 {
    ((count as u64 - 1) * u64::from(width)).div_ceil(8)
}

/// Encodes at least one value, and fewer than 2^32.
pub(crate) fn encode(values: impl ExactSizeIterator<Item = i64> + Clone) -> Vec<u8> {
    let pairs = values.clone().zip(values.clone().skip(1));
    let zigzags = pairs.map(|(previous, next)| {
        let delta = next.wrapping_sub(previous);
        (delta << 1 ^ delta >> 63) as u64
    });
    // [TDBIN-COL-INTBLOCK] The floor is the least delta, and the width the least that will do.
    let floor = zigzags.clone().min().unwrap_or(0);
    let width = 64 - (zigzags.clone().max().unwrap_or(0) - floor).leading_zeros();
    let length = HEADER + entry_bytes(values.len(), width as u8) as usize;
    let mut bytes = Vec::with_capacity(length + 8);
    bytes.extend((values.len() as u32).to_le_bytes());
    bytes.extend(values.clone().next().unwrap_or(0).to_le_bytes());
    bytes.extend(floor.to_le_bytes());
    bytes.push(width as u8);
    let (mut pending, mut filled) = (0u128, 0);
    for zigzag in zigzags {
        pending |= u128::from(zigzag - floor) << filled;
        filled += width;
        if filled >= 64 {
            bytes.extend((pending as u64).to_le_bytes());
            (pending, filled) = (pending >> 64, filled - 64);
        }
    }
    bytes.extend((pending as u64).to_le_bytes());
    bytes.truncate(length);
    bytes
}
