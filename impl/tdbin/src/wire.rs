//! The ways to wrap messages.

use std::borrow::Cow;

use crate::error::{Error, Result};
use crate::frame::{self, Frame};

/// How messages are wrapped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Wire {
    /// One body and nothing else.
    Bare,
    /// One frame. A packed one is read as well.
    Framed,
    /// One frame with a packed body. An unpacked one is read as well.
    Packed,
    /// Any number of frames, of which the first carries the hash. Packed ones are read as well.
    Stream,
    /// A stream that is written with packed bodies.
    PackedStream,
}

impl Wire {
    /// The wire called `bare`, `framed`, `packed`, `stream` or `packed-stream`.
    pub fn from_name(name: &str) -> Option<Self> {
        match name {
            "bare" => Some(Self::Bare),
            "framed" => Some(Self::Framed),
            "packed" => Some(Self::Packed),
            "stream" => Some(Self::Stream),
            "packed-stream" => Some(Self::PackedStream),
            _ => None,
        }
    }

    /// Whether it holds any number of messages, not exactly one.
    pub fn is_stream(self) -> bool {
        matches!(self, Self::Stream | Self::PackedStream)
    }

    /// Hands each bare body of `input` to `take`, up to the first error.
    ///
    /// Frames may carry no hash but `hash`, if one is given, and unpack to at most `limit` bytes each.
    pub fn each_body<T>(
        self,
        input: &[u8],
        hash: Option<u64>,
        limit: usize,
        mut take: impl FnMut(&[u8]) -> Result<T>,
    ) -> Result<Vec<T>> {
        let bodies = self.bodies(input, hash, limit).enumerate();
        bodies
            .map(|(index, body)| take(&body?).map_err(self.locate(index)))
            .collect()
    }

    pub(crate) fn bodies(
        self,
        input: &[u8],
        hash: Option<u64>,
        limit: usize,
    ) -> impl Iterator<Item = Result<Cow<'_, [u8]>>> {
        let bare = (self == Self::Bare).then_some(Ok(Cow::Borrowed(input)));
        let single = matches!(self, Self::Framed | Self::Packed).then(|| Frame::parse(input));
        let stream = frame::frames(if self.is_stream() { input } else { &[] });
        let framed = single
            .into_iter()
            .chain(stream)
            .enumerate()
            .map(move |(index, frame)| {
                let body = frame.and_then(|frame| {
                    hash.map_or(Ok(()), |hash| frame.check_hash(hash))?;
                    frame.body(limit)
                });
                body.map_err(self.locate(index))
            });
        bare.into_iter().chain(framed)
    }

    /// Adds to an error which frame holds it, if there can be several.
    pub(crate) fn locate(self, index: usize) -> impl Fn(Error) -> Error {
        move |error| {
            if self.is_stream() {
                error.in_frame(index)
            } else {
                error
            }
        }
    }
}
