//! Pointer words.

use std::fmt;

/// The sizes of a struct's two sections.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Size {
    /// Words of scalars.
    pub data: u16,
    /// Pointer slots.
    pub pointers: u16,
}

impl Size {
    /// A size of so many data words and pointer slots.
    pub const fn new(data: u16, pointers: u16) -> Self {
        Self { data, pointers }
    }

    /// Both sections together.
    #[inline]
    pub fn words(self) -> usize {
        usize::from(self.data) + usize::from(self.pointers)
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} data word(s), {} slot(s)", self.data, self.pointers)
    }
}

/// What each element of a list is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Element {
    /// Nothing.
    #[default]
    Void,
    /// A bit.
    Bit,
    /// A byte.
    Byte,
    /// Two bytes.
    TwoBytes,
    /// Four bytes.
    FourBytes,
    /// Eight bytes.
    Word,
    /// A pointer.
    Pointer,
    /// An inline struct, after one tag word.
    Composite,
}

impl Element {
    /// Every kind, by its number.
    pub const ALL: [Self; 8] = [
        Self::Void,
        Self::Bit,
        Self::Byte,
        Self::TwoBytes,
        Self::FourBytes,
        Self::Word,
        Self::Pointer,
        Self::Composite,
    ];

    /// The bits that each unit of a pointer's count stands for.
    #[inline]
    pub fn bits(self) -> u32 {
        [0, 1, 8, 16, 32, 64, 64, 64][self as usize]
    }

    /// The words of a list whose pointer holds `count`, with its padding and its tag.
    #[inline]
    pub fn words(self, count: u32) -> usize {
        // [TDBIN-PTR-LIST] A body is padded to a whole word.
        let body = (u64::from(count) * u64::from(self.bits())).div_ceil(64);
        body as usize + usize::from(self == Self::Composite)
    }
}

impl fmt::Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = [
            "void",
            "bit",
            "byte",
            "2-byte",
            "4-byte",
            "word",
            "pointer",
            "composite",
        ];
        f.write_str(names[*self as usize])
    }
}

/// One word of a pointer section. Offsets count words from the word after the pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pointer {
    /// All zeros.
    Null,
    /// A struct pointer, or a composite list's tag, whose offset is the number of elements.
    Struct {
        /// To the data section.
        offset: i32,
        /// The sections' sizes.
        size: Size,
    },
    /// A list pointer.
    List {
        /// To the first element, or to the tag.
        offset: i32,
        /// The kind of element.
        element: Element,
        /// Elements; for a composite list, the words after the tag.
        count: u32,
    },
    /// A word of kind 2 or 3.
    Reserved(u64),
}

impl Pointer {
    /// Reads a word as a pointer.
    #[inline]
    pub fn from_word(word: u64) -> Self {
        let offset = word as i32 >> 2;
        // [TDBIN-PTR]
        match word & 3 {
            0 if word == 0 => Self::Null,
            // [TDBIN-PTR-STRUCT]
            0 => Self::Struct {
                offset,
                size: Size::new((word >> 32) as u16, (word >> 48) as u16),
            },
            // [TDBIN-PTR-LIST]
            1 => Self::List {
                offset,
                element: Element::ALL[(word >> 32) as usize & 7],
                count: (word >> 35) as u32,
            },
            _ => Self::Reserved(word),
        }
    }

    /// The number and size of elements that this word gives as a composite list's tag.
    #[inline]
    pub(crate) fn as_tag(self) -> Option<(usize, Size)> {
        // [TDBIN-LIST-COMPOSITE]
        match self {
            Self::Null => Some((0, Size::default())),
            // [TDBIN-WIRE-LIMITS] A count of 2^29 or more reads as a negative offset.
            Self::Struct { offset, size } => Some((offset.try_into().ok()?, size)),
            Self::List { .. } | Self::Reserved(_) => None,
        }
    }

    /// The pointer as a word. An offset is cut to 30 bits and a count to 29.
    pub fn to_word(self) -> u64 {
        let low = |offset: i32| u64::from((offset as u32) << 2);
        match self {
            Self::Null => 0,
            Self::Struct { offset, size } => {
                low(offset) | u64::from(size.data) << 32 | u64::from(size.pointers) << 48
            }
            Self::List {
                offset,
                element,
                count,
            } => low(offset) | 1 | (element as u64) << 32 | u64::from(count) << 35,
            Self::Reserved(word) => word,
        }
    }
}
