//! How the verifier words a fault, and which word it blames. Nothing here decides on one.

use std::fmt::{self, Display};

use crate::body::{Body, ListAt, StructAt};
use crate::error::{Code, Error};
use crate::layout::plan::RangeCheck;
use crate::pointer::{Element, Pointer};

/// The word that holds this byte of a byte list.
pub(super) fn word_of_byte(list: ListAt, byte: usize) -> usize {
    list.start + byte / 8
}

/// The word of a group's row count, or of the pointer `at` if the group has no data.
pub(super) fn word_of_count(group: StructAt, at: usize) -> usize {
    if group.size.data == 0 {
        at
    } else {
        group.start
    }
}

/// The first word of a column, or that of the pointer `at` if the column is empty.
pub(super) fn word_of_column(column: ListAt, at: usize) -> usize {
    if column.len == 0 { at } else { column.start }
}

/// The ordinal that the masked `bits` of an enum field stand for.
pub(super) fn ordinal_in(field: &RangeCheck, bits: u64) -> u16 {
    (bits >> field.mask.trailing_zeros()) as u16
}

#[cold]
pub(super) fn out_of_bounds(at: usize, start: i64, words: usize, body: usize) -> Error {
    let message = format_args!("{words} word(s) from word {start} are not inside a body of {body}");
    Error::at_word(Code::OutOfBounds, at, message)
}

/// A list of these elements, or else a struct.
struct Pointee(Option<Element>);

impl Display for Pointee {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Some(element) => write!(f, "{element} list"),
            None => f.write_str("struct"),
        }
    }
}

#[cold]
pub(super) fn wrong_kind(at: usize, word: u64, wanted: Option<Element>) -> Error {
    let found = match Pointer::from_word(word) {
        Pointer::Reserved(_) => {
            let message = format!("pointer kind {} is reserved", word & 3);
            return Error::at_word(Code::ReservedPointer, at, message);
        }
        Pointer::List { element, .. } => Some(element),
        _ => None,
    };
    let message = format_args!(
        "the schema has a {} here, not a {}",
        Pointee(wanted),
        Pointee(found)
    );
    let error = Error::at_word(Code::KindMismatch, at, message);
    if wanted.is_some() {
        error
    } else {
        error.under("TDBIN-REC-SECTIONS")
    }
}

pub(super) fn endless_default(body: Body<'_>, near: usize) -> Error {
    let message = "a null or missing pointer stands for a default that contains itself";
    Error::fixed_at_word(Code::EndlessDefault, near.min(body.len() - 1), message)
}

pub(super) fn malformed_column(at: usize, rule: &'static str, message: impl Display) -> Error {
    Error::at_word(Code::MalformedColumn, at, message).under(rule)
}
