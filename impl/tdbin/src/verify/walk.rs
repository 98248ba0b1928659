//! Follows pointers safely: kinds, bounds, tags, depth and the word budget. It needs no schema.

use super::faults::{out_of_bounds, wrong_kind};
use super::{Object, Role};
use crate::body::{self, Body, ListAt, Slots, StructAt};
use crate::error::{Code, Error, Result};
use crate::limits::MAX_DEPTH;
use crate::pointer::{Element, Pointer};

/// Is told of each object that proved to be in bounds.
pub(crate) trait Observer {
    fn saw(&mut self, object: Object);
}

impl Observer for () {
    #[inline(always)]
    fn saw(&mut self, _: Object) {}
}

impl<F: FnMut(Object)> Observer for F {
    fn saw(&mut self, object: Object) {
        self(object);
    }
}

/// Each `depth` below counts the pointer about to be followed; the root's is 1.
pub(super) struct Walker<'a, O> {
    pub body: Body<'a>,
    pub words_left: usize,
    observer: O,
}

impl<'a, O: Observer> Walker<'a, O> {
    pub fn new(bytes: &'a [u8], observer: O) -> Result<Self> {
        let body = Body::new(bytes)?;
        // [TDBIN-MSG-BARE]
        if matches!(
            body.pointer(Slots::one(0)),
            Pointer::Null | Pointer::List { .. }
        ) {
            return Err(Error::fixed_at_word(
                Code::BadRoot,
                0,
                "the root must be a struct pointer",
            ));
        }
        Ok(Self {
            body,
            words_left: body.len() - 1,
            observer,
        })
    }

    /// Follows the pointer `word`, which lies at `at` and is not null, to a struct.
    #[inline(always)]
    pub fn structure(&mut self, at: usize, word: u64, role: Role, depth: u32) -> Result<StructAt> {
        // [TDBIN-PTR-RESERVED]
        let Pointer::Struct { offset, size } = Pointer::from_word(word) else {
            return Err(wrong_kind(at, word, None));
        };
        let start = self.claim(at, offset, size.words(), depth)?;
        self.observer.saw(Object {
            pointer: at,
            start,
            words: size.words(),
            role,
            depth,
        });
        Ok(StructAt { start, size })
    }

    /// Follows the pointer `word`, which lies at `at` and is not null, to a list of `element`.
    #[inline(always)]
    pub fn list(
        &mut self,
        at: usize,
        word: u64,
        element: Element,
        role: Role,
        depth: u32,
    ) -> Result<ListAt> {
        const KINDS: u64 = 7 << 32 | 3;
        // [TDBIN-LIST-ELEM] [TDBIN-PTR-RESERVED]
        if word & KINDS != (element as u64) << 32 | 1 {
            return Err(wrong_kind(at, word, Some(element)));
        }
        let (offset, count) = (word as i32 >> 2, (word >> 35) as u32);
        let words = element.words(count);
        let start = self.claim(at, offset, words, depth)?;
        let list = match element {
            Element::Composite => self.composite(start, count)?,
            _ => ListAt::flat(start, element, count),
        };
        self.observer.saw(Object {
            pointer: at,
            start,
            words,
            role,
            depth,
        });
        Ok(list)
    }

    /// Checks a target of `words` words, charges it to the budget, and returns where it starts.
    #[inline(always)]
    fn claim(&mut self, at: usize, offset: i32, words: usize, depth: u32) -> Result<usize> {
        // [TDBIN-SAFE-DEPTH]
        if depth > MAX_DEPTH {
            return Err(Error::fixed_at_word(
                Code::DepthExceeded,
                at,
                "pointers nest more than 64 deep",
            ));
        }
        let start = body::target(at, offset);
        // [TDBIN-SAFE-BOUNDS] Each term is under 2^31, so the sum cannot overflow.
        if start < 0 || start + words as i64 > self.body.len() as i64 {
            return Err(out_of_bounds(at, start, words, self.body.len()));
        }
        // [TDBIN-SAFE-AMPLIFY]
        if words > self.words_left {
            let message = "pointers reach more words than the body has, so some are shared";
            return Err(Error::fixed_at_word(
                Code::AmplificationExceeded,
                at,
                message,
            ));
        }
        self.words_left -= words;
        Ok(start as usize)
    }

    fn composite(&self, tag: usize, words: u32) -> Result<ListAt> {
        let refuse = |message: &str| Err(Error::at_word(Code::BadCompositeTag, tag, message));
        let Some((len, stride)) = Pointer::from_word(self.body.word(tag)).as_tag() else {
            return refuse(
                "the tag is not shaped like a struct pointer, or counts 2^29 elements or more",
            );
        };
        // [TDBIN-LIST-COMPOSITE]
        if len as u64 * stride.words() as u64 != u64::from(words) {
            let each = stride.words();
            return refuse(&format!(
                "{len} element(s) of {each} word(s) are not {words} word(s)"
            ));
        }
        Ok(ListAt::composite(tag, (len, stride)))
    }

    /// Checks all that lies behind slots of which the schema says nothing.
    pub fn unknown(&mut self, slots: Slots, depth: u32) -> Result<()> {
        for at in slots.words() {
            let word = self.body.word(at);
            match Pointer::from_word(word) {
                Pointer::Null => {}
                Pointer::List { element, .. } => {
                    let list = self.list(at, word, element, Role::Unknown, depth)?;
                    match element {
                        Element::Pointer => self.unknown(list.slots(), depth + 1)?,
                        _ => self.unknown_elements(list, depth + 1)?,
                    }
                }
                Pointer::Struct { .. } | Pointer::Reserved(_) => {
                    let structure = self.structure(at, word, Role::Unknown, depth)?;
                    self.unknown(structure.slots(), depth + 1)?;
                }
            }
        }
        Ok(())
    }

    /// As [`Self::unknown`], for the slots of each element of a composite list.
    pub fn unknown_elements(&mut self, list: ListAt, depth: u32) -> Result<()> {
        // Elements of no words may number 2^29.
        if list.stride.pointers == 0 {
            return Ok(());
        }
        (0..list.len).try_for_each(|index| self.unknown(list.structure(index).slots(), depth))
    }
}
