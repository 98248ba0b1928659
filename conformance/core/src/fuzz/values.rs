//! The values inside a valid input, which a search changes one at a time.

/// Values that an implementation is likely to read with the same code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ValueKind {
    /// What tells it from the suite's other kinds.
    pub number: u32,
    /// The only bytes that such a value has, unless it may have any or is text.
    pub alphabet: Option<&'static [u8]>,
}

/// Is given each value of an input in turn, and may change it.
pub type Change<'a> = &'a mut dyn FnMut(ValueKind, &mut Vec<u8>);

impl ValueKind {
    /// A kind of text, or of any bytes.
    pub fn free(number: u32) -> Self {
        let alphabet = None;
        Self { number, alphabet }
    }
}
