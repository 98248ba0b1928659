//! What the model reads without a schema: every pointer, and the tree of objects that they make.

use super::{Model, Read, bits, has_bits_from, invalid};

/// The bits of an element, by its kind. The last two kinds are not flat.
pub(super) const ELEMENT_BITS: [usize; 8] = [0, 1, 8, 16, 32, 64, 64, 64];
const POINTERS: usize = 6;
const COMPOSITE: usize = 7;
const DEEPEST: usize = 64;
/// More elements of no size than this are a huge list.
const SOME_UNITS: usize = 1000;

/// A pointer word and what it leads to.
#[derive(Debug)]
pub(crate) struct Node<'a> {
    /// The pointer's word.
    pub(super) at: usize,
    pub(super) shape: Shape<'a>,
}

#[derive(Debug)]
pub(super) enum Shape<'a> {
    Null,
    Struct(Sections<'a>),
    /// An element kind, a count, and the bytes without their padding.
    Flat(usize, usize, &'a [u8]),
    Pointers(Vec<Node<'a>>),
    /// The data words and the slots of each element, and the elements.
    Composite((usize, usize), Vec<Sections<'a>>),
    /// A composite list of so many elements of no size.
    Hollow(usize),
}

#[derive(Debug, Default)]
pub(super) struct Sections<'a> {
    pub data: &'a [u8],
    pub slots: Vec<Node<'a>>,
}

impl Sections<'_> {
    /// A slot past the end reads as null.
    pub fn slot(&self, index: usize) -> &Node<'_> {
        self.slots.get(index).unwrap_or(&Node {
            at: 0,
            shape: Shape::Null,
        })
    }

    pub fn has_slots_from(&self, index: usize) -> bool {
        self.slots.iter().skip(index).any(|slot| !slot.is_null())
    }
}

impl Node<'_> {
    pub(super) fn is_null(&self) -> bool {
        matches!(self.shape, Shape::Null)
    }
}

/// A sound body.
pub(crate) struct Survey<'a> {
    pub root: Node<'a>,
    /// The first pointer whose target does not follow the object before it in preorder.
    pub misplaced: Option<usize>,
    /// The words that were reached, the root pointer among them.
    pub reached: usize,
}

pub(crate) fn survey<'a>(body: &'a [u8], has_columns: bool, model: &mut Model) -> Read<Survey<'a>> {
    if body.is_empty() || !body.len().is_multiple_of(8) {
        let how = "The body is not one or more whole words.";
        return invalid("TDBIN-MSG-BARE", how, body.len() / 8);
    }
    if body[0] & 3 == 1 {
        return invalid("TDBIN-MSG-BARE", "The root pointer leads to a list.", 0);
    }
    let mut walk = Walk {
        body,
        has_columns,
        model,
        is_reached: vec![false; body.len() / 8],
        reached: 1,
        tags: 0,
        misplaced: None,
    };
    walk.is_reached[0] = true;
    let root = walk.node(0, 1)?;
    walk.model.open_if(root.is_null(), "tdbin-null-root");
    let has_spare_words = walk.is_reached.contains(&false);
    walk.model.open_if(has_spare_words, "tdbin-trailing-words");
    walk.model.rule_if(walk.misplaced.is_some(), "TDBIN-PTR");
    Ok(Survey {
        root,
        misplaced: walk.misplaced,
        reached: walk.reached,
    })
}

struct Walk<'a, 'm> {
    body: &'a [u8],
    has_columns: bool,
    model: &'m mut Model,
    is_reached: Vec<bool>,
    reached: usize,
    tags: usize,
    misplaced: Option<usize>,
}

impl<'a> Walk<'a, '_> {
    fn field(&self, word: usize, offset: usize, width: usize) -> usize {
        bits(self.body, 64 * word + offset, width) as usize
    }

    /// The data words and the slots that a struct pointer or a tag gives.
    fn sizes(&self, word: usize) -> (usize, usize) {
        (self.field(word, 32, 16), self.field(word, 48, 16))
    }

    fn node(&mut self, at: usize, depth: usize) -> Read<Node<'a>> {
        let shape = match self.field(at, 0, 2) {
            _ if self.body[8 * at..][..8] == [0; 8] => Shape::Null,
            0 => {
                let (data, slots) = self.sizes(at);
                self.descend(at, depth, false)?;
                let start = self.target(at, data + slots)?;
                Shape::Struct(self.sections(start, (data, slots), depth)?)
            }
            1 => self.list(at, depth)?,
            _ => return invalid("TDBIN-PTR-RESERVED", "A pointer is of a reserved kind.", at),
        };
        Ok(Node { at, shape })
    }

    fn descend(&mut self, at: usize, depth: usize, is_flat: bool) -> Read<()> {
        self.model.rule_if(depth >= DEEPEST, "TDBIN-SAFE-DEPTH");
        self.model.open_if(depth > DEEPEST, "tdbin-depth-count");
        if depth > DEEPEST + 1 + usize::from(is_flat) {
            return invalid("TDBIN-SAFE-DEPTH", "Pointers nest too deeply.", at);
        }
        Ok(())
    }

    /// The first word of a target of this size, which is now reached.
    fn target(&mut self, at: usize, words: usize) -> Read<usize> {
        let offset = self.field(at, 0, 32) as i32 >> 2;
        let start = usize::try_from(at as i64 + 1 + i64::from(offset)).ok();
        let length = self.is_reached.len();
        let start = match start.filter(|start| start + words <= length) {
            Some(start) => start,
            None if words == 0 => {
                self.model.open.insert("tdbin-empty-target-outside");
                return Ok(0);
            }
            None => {
                let how = "A pointer's target is not inside the body.";
                return invalid("TDBIN-SAFE-BOUNDS", how, at);
            }
        };
        if words > 0 && start != self.reached {
            self.misplaced.get_or_insert(at);
        }
        self.reached += words;
        // A reader need count neither the root pointer nor the tags.
        if self.reached - 1 - self.tags > length {
            let how = "Pointers share a target, so the walk covers more words than the body has.";
            return invalid("TDBIN-SAFE-AMPLIFY", how, at);
        }
        let covered = &mut self.is_reached[start..start + words];
        self.model
            .open_if(covered.contains(&true), "tdbin-aliasing");
        covered.fill(true);
        Ok(start)
    }

    fn nodes(&mut self, start: usize, count: usize, depth: usize) -> Read<Vec<Node<'a>>> {
        (start..start + count)
            .map(|at| self.node(at, depth + 1))
            .collect()
    }

    fn sections(
        &mut self,
        start: usize,
        (data, slots): (usize, usize),
        depth: usize,
    ) -> Read<Sections<'a>> {
        Ok(Sections {
            data: &self.body[8 * start..8 * (start + data)],
            slots: self.nodes(start + data, slots, depth)?,
        })
    }

    fn list(&mut self, at: usize, depth: usize) -> Read<Shape<'a>> {
        let (kind, count) = (self.field(at, 32, 3), self.field(at, 35, 29));
        if kind == COMPOSITE {
            return self.composite(at, count, depth);
        }
        self.descend(at, depth, kind != POINTERS)?;
        let length = count * ELEMENT_BITS[kind];
        let start = self.target(at, length.div_ceil(64))?;
        if kind == POINTERS {
            return self.nodes(start, count, depth).map(Shape::Pointers);
        }
        let bytes = &self.body[8 * start..][..8 * length.div_ceil(64)];
        let model = &mut *self.model;
        model.open_if(has_bits_from(bytes, length), "tdbin-list-padding");
        model.open_if(kind == 0 && count > SOME_UNITS, "tdbin-huge-unit-list");
        let is_reserved = kind == 3 || kind == 4 && !self.has_columns;
        model.open_if(is_reserved, "tdbin-reserved-element-kind");
        Ok(Shape::Flat(kind, count, &bytes[..length.div_ceil(8)]))
    }

    fn composite(&mut self, at: usize, words: usize, depth: usize) -> Read<Shape<'a>> {
        self.tags += 1;
        let tag = self.target(at, 1 + words)?;
        let (count, size) = (self.field(tag, 2, 30), self.sizes(tag));
        let stride = size.0 + size.1;
        self.descend(at, depth, size.1 == 0)?;
        if self.field(tag, 0, 2) != 0 {
            let how = "A composite list's tag is not shaped like a struct pointer.";
            return invalid("TDBIN-LIST-COMPOSITE", how, tag);
        }
        if count * stride != words || count >= 1 << 29 {
            let how = "A composite list's tag disagrees with its pointer's count.";
            return invalid("TDBIN-LIST-COMPOSITE", how, tag);
        }
        if stride == 0 {
            self.model.open.insert("tdbin-zero-stride");
            return Ok(Shape::Hollow(count));
        }
        let items = (0..count).map(|index| self.sections(tag + 1 + index * stride, size, depth));
        Ok(Shape::Composite(size, items.collect::<Read<_>>()?))
    }
}
