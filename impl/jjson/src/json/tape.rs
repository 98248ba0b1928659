//! JSON text as a flat list of nodes. `serde_json` checks the syntax and decodes strings, but its
//! tree is built and dropped by recursion, which a deep document would overflow.

use std::borrow::Cow;

use serde::de::IgnoredAny;

use crate::error::quote;
use crate::{Code, Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Shape {
    Null,
    Bool,
    Number,
    String,
    Array,
    Object,
}

impl Shape {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Bool => "a boolean",
            Self::Number => "a number",
            Self::String => "a string",
            Self::Array => "an array",
            Self::Object => "an object",
        }
    }
}

pub(super) struct Tape<'j> {
    text: &'j str,
    /// Every value and key in order of appearance.
    slots: Vec<Slot>,
    /// Whether any string has an escape.
    has_escapes: bool,
}

struct Slot {
    start: usize,
    /// For a scalar, the byte after it; for an array or object, the slot after its contents.
    end: usize,
}

impl<'j> Tape<'j> {
    pub(super) fn parse(json: &'j [u8]) -> Result<Self> {
        let text = simdutf8::compat::from_utf8(json).map_err(|error| {
            Error::new(Code::JsonSyntax, "it is not UTF-8").at(error.valid_up_to())
        })?;
        let body = text.strip_prefix('\u{feff}').unwrap_or(text);
        let mut at = text.len() - body.len();
        serde_json::from_str::<IgnoredAny>(body).map_err(|error| syntax_error(&error, at, body))?;

        let (mut slots, mut open) = (Vec::<Slot>::new(), Vec::<usize>::new());
        while let Some(&byte) = json.get(at) {
            let start = at;
            at += 1;
            match byte {
                b' ' | b'\t' | b'\r' | b'\n' | b',' | b':' => continue,
                b']' | b'}' => {
                    if let Some(index) = open.pop() {
                        slots[index].end = slots.len();
                    }
                    continue;
                }
                b'[' | b'{' => open.push(slots.len()),
                b'"' => at = string_end(json, at),
                _ => {
                    at += json[at..]
                        .iter()
                        .take_while(|b| !matches!(b, 0..=b' ' | b',' | b']' | b'}'))
                        .count()
                }
            }
            slots.push(Slot { start, end: at });
        }
        let has_escapes = memchr::memchr(b'\\', json).is_some();
        Ok(Self {
            text,
            slots,
            has_escapes,
        })
    }

    pub(super) fn root(&self) -> Node<'_> {
        Node {
            tape: self,
            index: 0,
        }
    }
}

/// Shows the text at fault, which `serde_json` only locates. `body` begins at the byte `start`.
fn syntax_error(error: &serde_json::Error, start: usize, body: &str) -> Error {
    let lines = body
        .split_inclusive('\n')
        .take(error.line().saturating_sub(1));
    let offset = lines.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
    let (before, found) = body.as_bytes().split_at(offset.min(body.len()));
    let detail = match (before.trim_ascii_end(), found) {
        _ if error.is_eof() => error.to_string(),
        ([.., b','], [b']' | b'}', ..]) => format!("{error}, after a trailing comma"),
        _ => {
            let line = found.split_inclusive(|&byte| byte == b'\n').next();
            format!("{error}, found {}", quote(line.unwrap_or(found)))
        }
    };
    Error::new(Code::JsonSyntax, detail).at(start + offset)
}

/// The byte after the closing quote of the well-formed string that `at` is in.
fn string_end(json: &[u8], mut at: usize) -> usize {
    while let Some(skipped) = memchr::memchr2(b'"', b'\\', &json[at..]) {
        at += skipped + 1;
        if json[at - 1] == b'"' {
            break;
        }
        at += 1;
    }
    at
}

#[derive(Clone, Copy)]
pub(super) struct Node<'t> {
    tape: &'t Tape<'t>,
    index: usize,
}

impl<'t> Node<'t> {
    fn slot(self) -> &'t Slot {
        &self.tape.slots[self.index]
    }

    /// Where it starts in the text.
    pub(super) fn byte(self) -> usize {
        self.slot().start
    }

    #[inline]
    pub(super) fn shape(self) -> Shape {
        match self.tape.text.as_bytes()[self.byte()] {
            b'n' => Shape::Null,
            b't' | b'f' => Shape::Bool,
            b'"' => Shape::String,
            b'[' => Shape::Array,
            b'{' => Shape::Object,
            _ => Shape::Number,
        }
    }

    /// The contents of a string, or the exact spelling of another scalar.
    #[inline(always)]
    pub(super) fn text(self) -> Result<Cow<'t, str>> {
        let source = || &self.tape.text[self.byte()..self.slot().end];
        match self.shape() {
            Shape::Array | Shape::Object => Err(self.unexpected("a string or a number")),
            Shape::String if self.tape.has_escapes && source().contains('\\') => {
                serde_json::from_str(source())
                    .map(Cow::Owned)
                    .map_err(|_| Error::new(Code::Utf8, "it has a lone surrogate").at(self.byte()))
            }
            Shape::String => Ok(self.tape.text[self.byte() + 1..self.slot().end - 1].into()),
            _ => Ok(source().into()),
        }
    }

    /// The elements of an array.
    pub(super) fn elements(self, wanted: &str) -> Result<Children<'t>> {
        self.children(Shape::Array, wanted)
    }

    /// The keys and values of an object.
    pub(super) fn members(
        self,
        wanted: &str,
    ) -> Result<impl Iterator<Item = (Node<'t>, Node<'t>)> + use<'t>> {
        let mut children = self.children(Shape::Object, wanted)?;
        Ok(std::iter::from_fn(move || {
            children.next().zip(children.next())
        }))
    }

    fn children(self, shape: Shape, wanted: &str) -> Result<Children<'t>> {
        if self.shape() != shape {
            return Err(self.unexpected(wanted));
        }
        Ok(Children {
            tape: self.tape,
            next: self.index + 1,
            end: self.slot().end,
        })
    }

    pub(super) fn unexpected(self, wanted: &str) -> Error {
        let detail = format!("expected {wanted}, found {}", self.shape().name());
        Error::new(Code::JsonShape, detail).at(self.byte())
    }
}

#[derive(Clone)]
pub(super) struct Children<'t> {
    tape: &'t Tape<'t>,
    next: usize,
    end: usize,
}

impl<'t> Iterator for Children<'t> {
    type Item = Node<'t>;

    #[inline]
    fn next(&mut self) -> Option<Node<'t>> {
        let node = (self.next < self.end).then_some(Node {
            tape: self.tape,
            index: self.next,
        })?;
        self.next = match node.shape() {
            Shape::Array | Shape::Object => node.slot().end,
            _ => node.index + 1,
        };
        Some(node)
    }
}
