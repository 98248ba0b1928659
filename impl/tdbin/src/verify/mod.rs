//! The one-pass verifier. It also adds up what decoding would allocate.

mod columns;
mod faults;
mod typed;
mod walk;

use serde::Serialize;

use crate::Value;
use crate::body::{Body, Slots};
use crate::cost::Cost;
use crate::decode::Unread;
use crate::error::{Error, Result};
use crate::json::Json;
use crate::layout::{TypeId, Types};
use crate::view::{Message, View};
use walk::{Observer, Walker};

/// A struct or a list that the verifier reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Object {
    /// The word that points to it.
    pub pointer: usize,
    /// Its first word: for a composite list, the tag.
    pub start: usize,
    /// Its length in words, with any tag and padding.
    pub words: usize,
    /// What the schema takes it for.
    pub role: Role,
    /// The pointers that lead to it; 1 for the root.
    pub depth: u32,
}

/// What an [`Object`] is to the schema.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It lies behind a slot that the schema does not know.
    Unknown,
    /// A record or a union of this type.
    Struct(TypeId),
    /// A string.
    Text,
    /// A value of type `Bytes`.
    Bytes,
    /// A list of this list type, in a form of layout 1.
    List(TypeId),
    /// A group whose rows are of this type.
    Group(TypeId),
    /// A column of scalars of this type, or of this union's ordinals.
    Column(TypeId),
    /// A delta block.
    Delta,
    /// A validity column.
    Validity,
    /// The lengths of a var column or of a column of lists.
    Lengths,
    /// The joined bytes of a var column of this type.
    Joined(TypeId),
}

/// A body that is safe to read.
#[derive(Clone, Debug)]
pub struct Verified<'a> {
    message: Message<'a>,
    cost: Cost,
    undecodable: Option<Error>,
}

impl<'a> Verified<'a> {
    /// The root, read in place. Nothing is allocated.
    pub fn root(&self) -> View<'a> {
        self.message.root()
    }

    /// An upper bound on the bytes that decoding allocates.
    pub fn decoded_size(&self) -> u64 {
        self.cost.0
    }

    /// Fails where [`decode`](Self::decode) would: on an unknown variant, on a default without
    /// end, or if the value would take over `memory` bytes.
    pub fn check(&self, memory: usize) -> Result<()> {
        // [TDBIN-UNION-UNKNOWN] It is reported only now that the whole message has been checked.
        if let Some(error) = &self.undecodable {
            return Err(error.clone());
        }
        self.cost.check(memory)
    }

    /// Copies the whole value out, if it takes at most `memory` bytes.
    pub fn decode(&self, memory: usize) -> Result<Value> {
        self.check(memory)?;
        let types = self.message.types;
        Ok(Unread::new(self.root()).into_value(types, types.root()))
    }

    /// The value in its JSON form, for a serde serializer to write straight from the body. It
    /// fails where [`decode`](Self::decode) would, although it builds no value.
    pub fn json(&self, memory: usize) -> Result<impl Serialize + use<'a>> {
        self.check(memory)?;
        Ok(Json::root(self.message.types, Unread::new(self.root())))
    }
}

pub(crate) fn verify<'a>(
    types: &'a Types,
    bytes: &'a [u8],
    observer: impl Observer,
) -> Result<Verified<'a>> {
    let mut verifier = typed::Verifier::new(types, Walker::new(bytes, observer)?);
    // [TDBIN-SAFE] Each word is visited once.
    verifier.root()?;
    let body: Body<'a> = verifier.walker.body;
    Ok(Verified {
        message: Message { types, body },
        cost: verifier.cost,
        undecodable: verifier.undecodable,
    })
}

/// Verifies what can be verified without a schema: kinds, bounds, tags, depth and amplification.
pub fn verify_structure(body: &[u8]) -> Result<()> {
    Walker::new(body, ())?.unknown(Slots::one(0), 1)
}

/// Verifies a body, with a schema or without, and shows `visit` each object up to the first fault,
/// depth first in slot order. A writer must place them in that order.
pub fn survey(types: Option<&Types>, body: &[u8], visit: impl FnMut(Object)) -> Result<()> {
    match types {
        Some(types) => verify(types, body, visit)?.undecodable.map_or(Ok(()), Err),
        None => Walker::new(body, visit)?.unknown(Slots::one(0), 1),
    }
}
