//! From a tree to a bare body.

use super::objects::tag;
use super::{Object, Slot, Struct};

/// An object's own words, and where its pointer lies.
struct Piece<'a> {
    object: &'a Object,
    bytes: Vec<u8>,
    /// The piece that holds the pointer, and the word within it; the root's is in no piece.
    parent: Option<(usize, usize)>,
}

impl Slot {
    /// The body that has this slot as its root, in preorder.
    pub fn write(&self) -> Vec<u8> {
        self.write_shuffled(|_| {})
    }

    /// The same with the objects in another order. `shuffle` is given their numbers in preorder.
    pub fn write_shuffled(&self, shuffle: impl FnOnce(&mut [usize])) -> Vec<u8> {
        let mut pieces = Vec::new();
        collect(&self.object, None, &mut pieces);
        let mut order = Vec::from_iter(0..pieces.len());
        shuffle(&mut order);
        let (mut body, mut starts) = (vec![0; 8], vec![0; pieces.len()]);
        for index in order {
            starts[index] = body.len() / 8;
            body.extend(&pieces[index].bytes);
        }
        for (piece, &start) in pieces.iter().zip(&starts) {
            let at = piece
                .parent
                .map_or(0, |(parent, word)| starts[parent] + word);
            let pointer = piece.object.pointer(start as i32 - at as i32 - 1);
            body[8 * at..][..8].copy_from_slice(&pointer.to_word().to_le_bytes());
        }
        body
    }
}

fn collect<'a>(object: &'a Object, parent: Option<(usize, usize)>, pieces: &mut Vec<Piece<'a>>) {
    let (mut bytes, mut children) = (Vec::new(), Vec::new());
    let mut reserve = |bytes: &mut Vec<u8>, slots: &'a [Slot]| {
        children.extend(slots.iter().zip(bytes.len() / 8..));
        bytes.resize(bytes.len() + 8 * slots.len(), 0);
    };
    let structs: &[Struct] = match object {
        Object::Null => return,
        Object::Raw(_) => &[],
        Object::Flat(.., data) => {
            bytes.extend(&data.bytes);
            &[]
        }
        Object::Pointers(slots) => {
            reserve(&mut bytes, slots);
            &[]
        }
        Object::Struct(only) => std::slice::from_ref(only),
        Object::Composite(size, items) => {
            bytes.extend(tag(*size, items.len()).to_le_bytes());
            items
        }
    };
    for item in structs {
        bytes.extend(&item.data.bytes);
        reserve(&mut bytes, &item.slots);
    }
    bytes.resize(bytes.len().next_multiple_of(8), 0);
    let own = pieces.len();
    pieces.push(Piece {
        object,
        bytes,
        parent,
    });
    for (slot, word) in children {
        collect(&slot.object, Some((own, word)), pieces);
    }
}
