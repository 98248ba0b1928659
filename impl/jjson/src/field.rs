//! A field's bytes, read a word at a time. Most values are too short for a loop over their bytes,
//! whose end the processor would have to guess.

/// The byte that ends a value before its field does.
pub(crate) const BREAK: u8 = 0;

const ONES: u64 = u64::from_le_bytes([1; 8]);

const POWERS_OF_TEN: [u64; 9] = [
    1,
    10,
    100,
    1_000,
    10_000,
    100_000,
    1_000_000,
    10_000_000,
    100_000_000,
];

#[derive(Clone, Copy)]
pub(crate) struct Field<'a> {
    /// The field and whatever follows it, which has no say in the value.
    bytes: &'a [u8],
    size: usize,
    /// Whether a break byte ends the value. In a bare value it is a byte like any other.
    is_padded: bool,
}

impl<'a> Field<'a> {
    /// The field of this size at the start of `bytes`.
    #[inline(always)]
    pub fn padded(bytes: &'a [u8], size: usize) -> Self {
        Self {
            bytes,
            size,
            is_padded: true,
        }
    }

    #[inline(always)]
    pub fn bare(bytes: &'a [u8]) -> Self {
        Self {
            bytes,
            size: bytes.len(),
            is_padded: false,
        }
    }

    #[inline(always)]
    pub fn whole(self) -> &'a [u8] {
        &self.bytes[..self.size]
    }

    /// Whether a value that reaches as far as `at` ends there.
    #[inline(always)]
    pub fn ends_at(self, at: usize) -> bool {
        // [JJSON-BREAK]
        (at == self.size) | (self.is_padded & (self.bytes.get(at) == Some(&BREAK)))
    }

    /// The part that holds the value.
    #[inline(always)]
    pub fn spelling(self) -> &'a [u8] {
        // [JJSON-BREAK]
        let end = match self.size {
            _ if !self.is_padded => self.size,
            ..=8 => first_break(self.word(0)),
            9..=16 => {
                let (low, high) = (first_break(self.word(0)), first_break(self.word(8)));
                low + high * (low / 8)
            }
            _ => memchr::memchr(BREAK, self.whole()).unwrap_or(self.size),
        };
        // [JJSON-BREAK-TAIL]
        &self.bytes[..end.min(self.size)]
    }

    /// Where the digits from `at` on end, and `sum` with them appended. The sum saturates.
    #[inline(always)]
    pub fn digits(self, at: usize, sum: u64) -> (usize, u64) {
        let (mut start, (mut end, mut sum)) = (at, self.digits_of_word(at, sum));
        while end == start + 8 {
            (start, (end, sum)) = (end, self.digits_of_word(end, sum));
        }
        (end, sum)
    }

    #[inline(always)]
    fn digits_of_word(self, at: usize, sum: u64) -> (usize, u64) {
        let values = self.word(at) ^ (ONES * u64::from(b'0'));
        let over_nine = (values.wrapping_add(ONES * 0x76) | values) & ONES << 7;
        let count = (over_nine.trailing_zeros() as usize / 8).min(self.size - at);
        let added = eight_digits(values.unbounded_shl(64 - 8 * count as u32));
        let sum = sum
            .saturating_mul(POWERS_OF_TEN[count])
            .saturating_add(added);
        (at + count, sum)
    }

    #[inline(always)]
    fn word(self, at: usize) -> u64 {
        match self.bytes.get(at..at + 8).and_then(<[u8]>::first_chunk) {
            Some(&word) => u64::from_le_bytes(word),
            None => last_word(self.bytes.get(at..).unwrap_or_default()),
        }
    }
}

/// Where the first break byte of a word is, or 8. The first zero byte is the first to borrow.
#[inline(always)]
fn first_break(word: u64) -> usize {
    (word.wrapping_sub(ONES) & !word & ONES << 7).trailing_zeros() as usize / 8
}

#[cold]
fn last_word(bytes: &[u8]) -> u64 {
    bytes
        .iter()
        .rfold(0, |word, &byte| word << 8 | u64::from(byte))
}

/// The number whose digits are these bytes, the lowest byte first. Each step joins neighbours.
#[inline(always)]
fn eight_digits(digits: u64) -> u64 {
    let pairs = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    fours.wrapping_mul(10_000 << 32 | 1) >> 32
}
