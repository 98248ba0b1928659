//! The growing body: allocates objects, and links the pointers to them.

use crate::error::{Code, Error, Position, Result};
use crate::limits::{MAX_BODY_BYTES, MAX_DEPTH, list_length};
use crate::pointer::{Element, Pointer, Size};

/// A pointer word that is yet to be filled in.
#[derive(Clone, Copy)]
pub(super) struct Slot {
    pub word: usize,
    /// The pointers on the path, this one included.
    pub depth: u32,
}

impl Slot {
    pub const ROOT: Self = Self { word: 0, depth: 1 };

    /// The slot at `word`, inside the object that this one points to.
    pub fn child(self, word: usize) -> Self {
        Self {
            word,
            depth: self.depth + 1,
        }
    }

    pub fn skip(self, count: usize) -> Self {
        Self {
            word: self.word + count,
            ..self
        }
    }
}

pub(super) struct Output {
    words: Vec<[u8; 8]>,
    limit: usize,
}

impl Output {
    pub fn new(limit: usize) -> Self {
        Self {
            words: vec![[0; 8]],
            limit,
        }
    }

    pub fn finish(self) -> Vec<u8> {
        self.words.into_flattened()
    }

    /// Returns the struct's first word.
    pub fn structure(&mut self, slot: Slot, size: Size) -> Result<usize> {
        let (start, offset) = self.allocate(slot, size.words() as u64)?;
        // [TDBIN-PTR-STRUCT] With no size and offset 0 the pointer would be the null word.
        let offset = if size.words() == 0 { -1 } else { offset };
        self.point(slot.word, Pointer::Struct { offset, size });
        Ok(start)
    }

    /// Returns the list's first word.
    pub fn list(&mut self, slot: Slot, element: Element, count: usize) -> Result<usize> {
        let count = checked_count(slot, count as u64)?;
        let (start, offset) = self.allocate(slot, element.words(count) as u64)?;
        self.point(
            slot.word,
            Pointer::List {
                offset,
                element,
                count,
            },
        );
        Ok(start)
    }

    /// Returns the first word after the tag.
    pub fn composite(&mut self, slot: Slot, size: Size, count: usize) -> Result<usize> {
        let count = checked_count(slot, count as u64)?;
        let words = checked_count(slot, u64::from(count) * size.words() as u64)?;
        // [TDBIN-LIST-COMPOSITE] The pointer counts words, and the tag counts elements.
        let tag = self.list(slot, Element::Composite, words as usize)?;
        self.point(
            tag,
            Pointer::Struct {
                offset: count as i32,
                size,
            },
        );
        Ok(tag + 1)
    }

    #[inline]
    pub fn bytes(&mut self, slot: Slot, bytes: &[u8]) -> Result<()> {
        self.joined_bytes(slot, std::iter::once(bytes))
    }

    /// Writes one byte list that holds all of `parts`.
    #[inline]
    pub fn joined_bytes<'p>(
        &mut self,
        slot: Slot,
        parts: impl Iterator<Item = &'p [u8]> + Clone,
    ) -> Result<()> {
        let start = self.list(slot, Element::Byte, parts.clone().map(<[u8]>::len).sum())?;
        let mut free = self.words[start..].as_flattened_mut();
        for part in parts {
            let (taken, rest) = free.split_at_mut(part.len());
            taken.copy_from_slice(part);
            free = rest;
        }
        Ok(())
    }

    /// Sets the elements of the list at word `start`.
    #[inline]
    pub fn set_each(&mut self, start: usize, width: u32, elements: impl Iterator<Item = u128>) {
        for (index, bits) in (0u64..).zip(elements) {
            self.set(start, index * u64::from(width), width, bits);
        }
    }

    /// Sets `width` bits that are still zero, `offset` bits into the object at word `start`.
    #[inline]
    pub fn set(&mut self, start: usize, offset: u64, width: u32, bits: u128) {
        let at = start + (offset / 64) as usize;
        // [TDBIN-REC-XOR] Every default is zero, so the value is stored as it is.
        for (index, part) in [bits as u64, (bits >> 64) as u64].into_iter().enumerate() {
            if index < width.div_ceil(64) as usize {
                let word = &mut self.words[at + index];
                // [TDBIN-WIRE-WORD]
                *word = (u64::from_le_bytes(*word) | part << (offset % 64)).to_le_bytes();
            }
        }
    }

    fn point(&mut self, at: usize, pointer: Pointer) {
        self.words[at] = pointer.to_word().to_le_bytes();
    }

    /// Returns the first of the new words, and its offset from `slot`.
    fn allocate(&mut self, slot: Slot, words: u64) -> Result<(usize, i32)> {
        // [TDBIN-SAFE-DEPTH]
        if slot.depth > MAX_DEPTH {
            let message = "the value needs pointers nested more than 64 deep";
            return Err(Error::at_word(Code::DepthExceeded, slot.word, message));
        }
        self.check_room(slot, words)?;
        // [TDBIN-ENC-ORDER] Each object goes after all that came before it.
        let start = self.words.len();
        // [TDBIN-ENC-ZERO] What is not written later stays zero: padding, dead slots, list tails.
        self.words.resize(start + words as usize, [0; 8]);
        Ok((start, (start - slot.word - 1) as i32))
    }

    fn check_room(&self, slot: Slot, words: u64) -> Result<()> {
        let bytes = (self.words.len() as u64 + words) * 8;
        // [TDBIN-WIRE-LIMITS]
        if bytes > MAX_BODY_BYTES as u64 {
            return Err(Error::body_too_long(Position::Word(slot.word)));
        }
        if bytes > self.limit as u64 {
            let message = format_args!(
                "the body would pass the output limit of {} bytes",
                self.limit
            );
            return Err(Error::at_word(Code::OutputLimit, slot.word, message));
        }
        Ok(())
    }
}

pub(super) fn checked_count(slot: Slot, count: u64) -> Result<u32> {
    list_length(count).map(|count| count as u32).ok_or_else(|| {
        let message = format_args!("a list holds fewer than 2^29 elements or words, not {count}");
        Error::at_word(Code::LimitExceeded, slot.word, message)
    })
}
