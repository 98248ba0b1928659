//! Walks the members of a compressed part, damaged ones too.

use std::io::{self, Read, Seek};
use std::ops::Range;

use memchr::memmem;
use zstd::zstd_safe::{find_frame_compressed_size, get_error_name};

use super::decoder::{Decoder, Failure};
use super::{Codec, Source, is_old_lzma};
use crate::limits;

/// How far before the point of failure a decoder may have been given the byte at fault.
const LOOKAHEAD: u64 = 128 << 10;

/// How far from the end of a file its last member is looked for: first one of a few lines.
const LAST_MEMBER: [u64; 2] = [4 << 10, 2 << 20];

/// How much of a zstd frame has to be well formed for its header to be believed.
const FRAME_SAMPLE: u64 = 16 << 20;

/// What zstd says of a frame that is longer than the bytes that it is shown.
const RAN_OUT_OF_FRAME: &str = "Src size is incorrect";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Damage {
    CutShort,
    Corrupt,
}

pub(crate) struct Member {
    pub start: u64,
    /// Where its usable bytes end.
    pub end: u64,
    pub damage: Option<Damage>,
}

pub(crate) struct Members<R> {
    source: Source<R>,
    codec: Codec,
    next: u64,
    /// Whether a member has the container that xz replaced.
    has_old_lzma: bool,
    /// How many more members may be damaged.
    patience: usize,
    decoder: Decoder,
}

impl<R: Read + Seek> Members<R> {
    pub fn new(source: Source<R>, codec: Codec) -> Self {
        Self {
            source,
            codec,
            next: 0,
            has_old_lzma: false,
            patience: limits::DAMAGED_MEMBERS,
            decoder: Decoder::new(codec),
        }
    }

    /// Goes on with the member that starts at `offset`.
    pub fn starting_at(self, offset: u64) -> Self {
        Self {
            next: offset,
            ..self
        }
    }

    pub fn next(&mut self) -> io::Result<Option<Member>> {
        self.next_into(&mut |_| {})
    }

    /// Also hands the member's output to `sink`, which can rely on it only if there is no damage.
    pub fn next_into(&mut self, sink: &mut dyn FnMut(&[u8])) -> io::Result<Option<Member>> {
        let length = self.source.length();
        let start = self.skip_padding()?;
        if start == length {
            return Ok(None);
        }
        self.has_old_lzma |= self.codec == Codec::Xz && is_old_lzma(&self.head(start..length)?);
        let ending = self.check(start..length, sink)?;
        if matches!(ending, Err(Failure::PastLimit)) && self.is_well_formed(start)? {
            return Err(limits::past(format!(
                "xz may take {} MiB of memory, and zstd a window of {} MiB and no dictionary; \
                 compress the file again with the usual settings",
                limits::XZ_MEMORY >> 20,
                1 << (limits::ZSTD_WINDOW_LOG - 20),
            )));
        }
        if ending.is_ok() {
            self.next = self.source.position();
            return Ok(Some(Member {
                start,
                end: self.next,
                damage: None,
            }));
        }
        self.patience = self.patience.checked_sub(1).ok_or_else(|| {
            io::Error::other(format!(
                "over {} members are damaged",
                limits::DAMAGED_MEMBERS
            ))
        })?;
        // A damaged member reaches as far as the next magic. [TSVZ-REV-BAD-MEMBER]
        self.next = self.find_magic(start + 1)?;
        let end = self.without_zero_fill(start..self.next)?;
        let (damage, end) = match self.check(start..end, &mut |_| {})? {
            Err(Failure::RanOut) => (Damage::CutShort, end),
            _ => (Damage::Corrupt, self.source.position()),
        };
        Ok(Some(Member {
            start,
            end,
            damage: Some(damage),
        }))
    }

    /// Whether the settings of the member at `start` are its maker's. Only zstd has no check on
    /// them, so there the blocks have to line up, and to end with the file or at another member.
    fn is_well_formed(&mut self, start: u64) -> io::Result<bool> {
        if self.codec != Codec::Zstd {
            return Ok(true);
        }
        let length = self.source.length();
        let end = length.min(start + FRAME_SAMPLE);
        Ok(
            match find_frame_compressed_size(&self.source.bytes_in(start..end)?) {
                Ok(size) => Codec::Zstd.may_begin(&self.head(start + size as u64..length)?),
                Err(code) => end < length && get_error_name(code) == RAN_OUT_OF_FRAME,
            },
        )
    }

    /// After the last member: from where the file has to be written anew for the codec's own
    /// program to read one more. It stops at padding, and after the old container.
    pub fn unappendable_from(&self) -> Option<u64> {
        let padding = self.source.length() - self.next;
        let is_allowed = padding == 0 || (self.codec == Codec::Xz && padding.is_multiple_of(4));
        self.has_old_lzma
            .then_some(0)
            .or((!is_allowed).then_some(self.next))
    }

    /// Whether the file is sure to end with a sound member, and that with a newline. No magic
    /// can stand in UTF-8 text but bzip2's, which stores none as it is.
    pub fn ends_in_a_line(&mut self) -> io::Result<bool> {
        let length = self.source.length();
        for reach in LAST_MEMBER {
            let from = length.saturating_sub(reach);
            let bytes = self.source.bytes_in(from..length)?;
            for at in memmem::rfind_iter(&bytes, self.codec.magic()).take(limits::DAMAGED_MEMBERS) {
                let (mut member, mut last) = (&bytes[at..], None);
                let sink = &mut |text: &[u8]| last = text.last().copied().or(last);
                if self.decoder.decode(&mut member, sink).is_ok() {
                    return Ok(member.is_empty() && last == Some(b'\n'));
                }
            }
        }
        Ok(false)
    }

    /// Hands the output of the latest member to `sink`.
    pub fn copy(&mut self, member: &Member, mut sink: impl FnMut(&[u8])) -> io::Result<()> {
        if member.damage == Some(Damage::Corrupt) {
            self.source.select(member.start..self.next)?;
            // A decoder drops the output of the very call that fails.
            self.source
                .trickle_from(member.end.saturating_sub(LOOKAHEAD));
        } else {
            self.source.select(member.start..member.end)?;
        }
        // How it ends is known already.
        let _ = self.decoder.decode(&mut self.source, &mut sink);
        self.source.check()
    }

    /// Whether the first bytes of a member appended after this cut one could pass for its missing
    /// end, so that readers would never find the new member.
    pub fn could_absorb_another(&mut self, member: &Member) -> io::Result<bool> {
        let lacks_checksum = self
            .head(member.start..member.end)?
            .get(4)
            .is_some_and(|flags| flags & 4 == 0);
        if self.codec == Codec::Zstd && lacks_checksum {
            return Ok(true);
        }
        self.source.select(member.start..member.end)?;
        let mut joined = self.source.by_ref().chain(self.codec.magic());
        Ok(self.decoder.decode(&mut joined, &mut |_| {}).is_ok())
    }

    fn head(&mut self, range: Range<u64>) -> io::Result<Vec<u8>> {
        self.source
            .bytes_in(range.start..range.end.min(range.start + 13))
    }

    /// Decodes the member at the start of a range, to learn how it ends.
    fn check(
        &mut self,
        range: Range<u64>,
        sink: &mut dyn FnMut(&[u8]),
    ) -> io::Result<Result<(), Failure>> {
        if !self.codec.may_begin(&self.head(range.clone())?) {
            return Ok(Err(Failure::Corrupt));
        }
        self.source.select(range)?;
        let ending = self.decoder.decode(&mut self.source, sink);
        self.source.check().map(|()| ending)
    }

    fn skip_padding(&mut self) -> io::Result<u64> {
        let length = self.source.length();
        // The old container may begin with a zero.
        let is_old =
            self.codec == Codec::Xz && self.next == 0 && is_old_lzma(&self.head(0..length)?);
        if is_old || !matches!(self.codec, Codec::Gzip | Codec::Xz) {
            return Ok(self.next);
        }
        let first =
            |offset, bytes: &[u8]| Some(offset + bytes.iter().position(|&byte| byte != 0)? as u64);
        let start = self.source.scan(self.next..length, first)?; // [TSVZ-REV-MEMBERS]
        Ok(start.unwrap_or(length))
    }

    fn find_magic(&mut self, from: u64) -> io::Result<u64> {
        let (magic, length) = (self.codec.magic(), self.source.length());
        let mut window = Vec::new();
        let found = self.source.scan(from..length, |offset, bytes| {
            window.drain(..window.len().saturating_sub(magic.len()));
            let window_start = offset - window.len() as u64;
            window.extend_from_slice(bytes);
            Some(window_start + memmem::find(&window, magic)? as u64)
        })?;
        Ok(found.unwrap_or(length))
    }

    /// Where a damaged member ends without the zeros that a crash can leave after gzip data.
    fn without_zero_fill(&mut self, span: Range<u64>) -> io::Result<u64> {
        if self.codec != Codec::Gzip {
            return Ok(span.end);
        }
        let filled_from = self.source.after_last(span.clone(), |byte| byte != 0)?;
        if filled_from == span.end
            || !matches!(
                self.check(span.clone(), &mut |_| {})?,
                Err(Failure::Trailer)
            )
        {
            return Ok(filled_from);
        }
        // The data needs its zeros, and so does a trailer that has begun.
        let trailer = self.source.position() - 8;
        Ok(if trailer < filled_from {
            span.end
        } else {
            trailer
        })
    }
}
