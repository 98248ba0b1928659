//! Reading a body's words. Positions here come from pointers that the verifier has checked.

use crate::error::{Code, Error, Position, Result};
use crate::limits::MAX_BODY_BYTES;
use crate::pointer::{Element, Pointer, Size};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Body<'a>(&'a [[u8; 8]]);

/// A struct in a body. The default is empty, and reads as a null pointer should.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct StructAt {
    pub start: usize,
    pub size: Size,
}

/// A list in a body. The default is empty.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ListAt {
    /// The first element's word, after any tag.
    pub start: usize,
    pub element: Element,
    pub len: usize,
    /// Each element's size, in a composite list.
    pub stride: Size,
}

/// A run of pointer slots.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Slots {
    pub start: usize,
    pub len: usize,
}

impl StructAt {
    #[inline]
    pub fn slots(self) -> Slots {
        Slots {
            start: self.start + usize::from(self.size.data),
            len: self.size.pointers.into(),
        }
    }
}

impl ListAt {
    /// Any list but a composite one.
    #[inline]
    pub fn flat(start: usize, element: Element, count: u32) -> Self {
        Self {
            start,
            element,
            len: count as usize,
            stride: Size::default(),
        }
    }

    /// The composite list whose tag lies at word `tag`, and says this.
    #[inline]
    pub fn composite(tag: usize, (len, stride): (usize, Size)) -> Self {
        Self {
            start: tag + 1,
            element: Element::Composite,
            len,
            stride,
        }
    }

    /// The elements of a list of pointers.
    #[inline]
    pub fn slots(self) -> Slots {
        Slots {
            start: self.start,
            len: self.len,
        }
    }

    #[inline]
    pub fn structure(self, index: usize) -> StructAt {
        StructAt {
            start: self.start + index * self.stride.words(),
            size: self.stride,
        }
    }
}

impl Slots {
    #[inline]
    pub fn one(start: usize) -> Self {
        Self { start, len: 1 }
    }

    /// The slots from the `count`th on.
    #[inline]
    pub fn skip(self, count: usize) -> Self {
        let count = count.min(self.len);
        Self {
            start: self.start + count,
            len: self.len - count,
        }
    }

    #[inline]
    pub fn words(self) -> std::ops::Range<usize> {
        self.start..self.start + self.len
    }
}

/// The word that a pointer at word `at` leads to; negative if that is before the body.
#[inline]
pub(crate) fn target(at: usize, offset: i32) -> i64 {
    at as i64 + 1 + i64::from(offset)
}

/// Up to 64 bits from bit `offset` of an object, given the word that holds them.
#[inline]
fn bits_in(word: u64, offset: u64, width: u32) -> u128 {
    u128::from(word >> (offset % 64)) & ((1 << width) - 1)
}

impl<'a> Body<'a> {
    pub fn new(bytes: &'a [u8]) -> Result<Self> {
        let (words, rest) = bytes.as_chunks();
        // [TDBIN-WIRE-LIMITS]
        if bytes.len() > MAX_BODY_BYTES {
            return Err(Error::body_too_long(Position::Word(0)));
        }
        // [TDBIN-MSG-BARE]
        if words.is_empty() || !rest.is_empty() {
            let message = "a body is whole words, one at least, and this word is cut short";
            return Err(Error::fixed_at_word(Code::BadLength, words.len(), message));
        }
        Ok(Self(words))
    }

    #[inline]
    pub fn len(self) -> usize {
        self.0.len()
    }

    #[inline]
    pub fn word(self, at: usize) -> u64 {
        // [TDBIN-WIRE-WORD]
        u64::from_le_bytes(self.0[at])
    }

    #[inline]
    pub fn bytes_from(self, start: usize) -> &'a [u8] {
        self.0[start..].as_flattened()
    }

    /// The first of `slots`.
    #[inline]
    pub fn pointer(self, slots: Slots) -> Pointer {
        // [TDBIN-REC-SHORT] A slot that the writer did not have is null.
        if slots.len == 0 {
            Pointer::Null
        } else {
            Pointer::from_word(self.word(slots.start))
        }
    }

    /// Follows the first of `slots` to a struct.
    pub fn structure(self, slots: Slots) -> StructAt {
        match self.pointer(slots) {
            Pointer::Struct { offset, size } => StructAt {
                start: target(slots.start, offset) as usize,
                size,
            },
            // [TDBIN-PTR-NULL]
            _ => StructAt::default(),
        }
    }

    /// Follows the first of `slots` to a list.
    pub fn list(self, slots: Slots) -> ListAt {
        let Pointer::List {
            offset,
            element,
            count,
        } = self.pointer(slots)
        else {
            // [TDBIN-PTR-NULL]
            return ListAt::default();
        };
        let start = target(slots.start, offset) as usize;
        if element != Element::Composite {
            return ListAt::flat(start, element, count);
        }
        let tag = Pointer::from_word(self.word(start)).as_tag();
        ListAt::composite(start, tag.unwrap_or_default())
    }

    /// Reads a scalar of a struct.
    #[inline]
    pub fn field(self, of: StructAt, offset: u32, width: u32) -> u128 {
        // [TDBIN-REC-SHORT] Words that the writer did not have are zero.
        let word = |index: usize| {
            if index < of.size.data.into() {
                self.word(of.start + index)
            } else {
                0
            }
        };
        let index = offset as usize / 64;
        // [TDBIN-REC-XOR] Every default is zero, so the stored bits are the value.
        match width {
            128 => u128::from(word(index)) | u128::from(word(index + 1)) << 64,
            _ => bits_in(word(index), offset.into(), width),
        }
    }

    /// Reads an element of a list of scalars; past its end, as in a null column, all is zero.
    #[inline]
    pub fn scalar(self, list: ListAt, index: usize) -> u128 {
        match list.element {
            // [TDBIN-COL-EVOLVE]
            _ if index >= list.len => 0,
            Element::Void => 0,
            Element::Composite => self.field(list.structure(index), 0, 128),
            // [TDBIN-LIST-RAW]
            element => {
                let bit = index as u64 * u64::from(element.bits());
                let word = self.word(list.start + (bit / 64) as usize);
                bits_in(word, bit, element.bits())
            }
        }
    }

    /// The content of a byte list.
    #[inline]
    pub fn bytes(self, list: ListAt) -> &'a [u8] {
        &self.bytes_from(list.start)[..list.len]
    }

    /// The entries of a list of 4-byte lengths.
    pub fn lengths(self, list: ListAt) -> impl Iterator<Item = usize> + 'a {
        let entries = &self.bytes_from(list.start).as_chunks().0[..list.len];
        entries
            .iter()
            .map(|&entry| u32::from_le_bytes(entry) as usize)
    }

    /// How many of the first `count` bits of a bit list are set.
    pub fn ones(self, list: ListAt, count: usize) -> usize {
        let count = count.min(list.len);
        let words = count / 64;
        let whole = (0..words).map(|it| self.word(list.start + it).count_ones() as usize);
        let rest = (words * 64..count).map(|it| self.scalar(list, it) as usize);
        whole.chain(rest).sum()
    }
}
