//! Data sections and the bodies of flat lists.

use wireproof_tdbin::Value;
use wireproof_tdbin::layout::{Kind, Type};

/// The sign of a decimal, counted from its first bit.
pub(super) const DECIMAL_SIGN: usize = 111;

/// Bytes that hold no pointers, and what their bits stand for.
#[derive(Clone, Debug, Default)]
pub struct Data {
    /// The bytes. A list's padding is not among them.
    pub bytes: Vec<u8>,
    /// The stretches that belong to something; every other bit is padding.
    pub marks: Vec<Mark>,
}

/// A stretch of bits.
#[derive(Clone, Copy, Debug)]
pub struct Mark {
    /// The first bit.
    pub offset: usize,
    /// The number of bits.
    pub width: usize,
    /// What they stand for.
    pub meaning: Meaning,
}

/// What a stretch of bits stands for, as far as that matters to a judge or a fuzzer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    /// A value with one spelling.
    Plain,
    /// A NaN, which has many.
    Nan,
    /// A decimal zero with a sign, which a writer may drop.
    NegativeZero,
    /// A discriminant among this many variants.
    Ordinal(usize),
    /// The zeroed value of an absent option.
    Absent,
    /// The floor of a block of one value, which no delta uses.
    UnusedFloor,
}

impl Data {
    /// Room for so many bits, all of them padding so far.
    pub fn zeroed(bits: usize) -> Self {
        Self {
            bytes: vec![0; bits.div_ceil(8)],
            marks: Vec::new(),
        }
    }

    /// Bytes that are all content.
    pub fn plain(bytes: Vec<u8>) -> Self {
        let marks = vec![Mark {
            offset: 0,
            width: 8 * bytes.len(),
            meaning: Meaning::Plain,
        }];
        Self { bytes, marks }
    }

    /// Up to 128 bits.
    pub fn get(&self, offset: usize, width: usize) -> u128 {
        let bit = |at: usize| u128::from(self.bytes[at / 8] >> (at % 8) & 1);
        (0..width).fold(0, |bits, index| bits | bit(offset + index) << index)
    }

    /// Replaces up to 128 bits.
    pub fn set(&mut self, offset: usize, width: usize, bits: u128) {
        if offset.is_multiple_of(8) && width.is_multiple_of(8) {
            let bytes = &bits.to_le_bytes()[..width / 8];
            return self.bytes[offset / 8..][..bytes.len()].copy_from_slice(bytes);
        }
        for (index, at) in (offset..offset + width).enumerate() {
            let byte = &mut self.bytes[at / 8];
            *byte = *byte & !(1 << (at % 8)) | ((bits >> index & 1) as u8) << (at % 8);
        }
    }

    /// The mark that covers a bit, or `None` for padding.
    pub fn mark_at(&self, bit: usize) -> Option<Mark> {
        self.marks
            .iter()
            .copied()
            .find(|mark| (mark.offset..mark.offset + mark.width).contains(&bit))
    }

    pub(super) fn put(&mut self, offset: usize, width: usize, bits: u128, meaning: Meaning) {
        self.set(offset, width, bits);
        self.marks.push(Mark {
            offset,
            width,
            meaning,
        });
    }

    /// Stores a scalar of type `ty`, or the zeros of an absent one.
    pub(super) fn put_scalar(
        &mut self,
        offset: usize,
        width: usize,
        ty: &Type,
        value: Option<&Value>,
    ) {
        let (bits, meaning) = match (value, &ty.kind) {
            (None, _) => (0, Meaning::Absent),
            (Some(&Value::Bool(flag)), _) => (flag.into(), Meaning::Plain),
            (Some(&(Value::Int(number) | Value::DateTime(number))), _) => {
                ((number as u64).into(), Meaning::Plain)
            }
            (Some(Value::Float(ratio)), _) if ratio.is_nan() => {
                (ratio.to_bits().into(), Meaning::Nan)
            }
            (Some(Value::Float(ratio)), _) => (ratio.to_bits().into(), Meaning::Plain),
            (Some(&Value::Uuid(bytes)), _) => (u128::from_le_bytes(bytes), Meaning::Plain),
            (Some(Value::Decimal(decimal)), _) => {
                let (mantissa, negative) = (decimal.mantissa(), decimal.is_negative());
                let bits = mantissa
                    | u128::from(decimal.scale()) << 96
                    | u128::from(negative) << DECIMAL_SIGN;
                (
                    bits,
                    if negative && mantissa == 0 {
                        Meaning::NegativeZero
                    } else {
                        Meaning::Plain
                    },
                )
            }
            (Some(&Value::Variant(ordinal, _)), Kind::Enum(union) | Kind::Union(union)) => {
                (ordinal.into(), Meaning::Ordinal(union.variants.len()))
            }
            _ => (0, Meaning::Plain),
        };
        self.put(offset, width, bits, meaning);
    }
}
