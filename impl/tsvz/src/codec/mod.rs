//! Compression: each codec's names, and how one member is written and read.

mod decoder;
mod members;
mod source;

use std::io::{self, Read, Write};

use liblzma::stream::{Check, Filters, LzmaOptions, Stream};

pub(crate) use members::{Damage, Member, Members};
pub(crate) use source::Source;

use crate::limits;

/// A compression format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Codec {
    /// `.gz` or `.gzip`.
    Gzip,
    /// `.bz2` or `.bzip2`.
    Bzip2,
    /// `.xz` or `.lzma`.
    Xz,
    /// `.zst` or `.zstd`.
    Zstd,
}

impl Codec {
    /// Every codec.
    pub const ALL: [Self; 4] = [Self::Gzip, Self::Bzip2, Self::Xz, Self::Zstd];

    /// The codec that a file suffix names, without its dot.
    pub fn from_suffix(suffix: &str) -> Option<Self> {
        match suffix.to_ascii_lowercase().as_str() {
            "gz" | "gzip" => Some(Self::Gzip), // §16.2
            "bz2" | "bzip2" => Some(Self::Bzip2),
            "xz" | "lzma" => Some(Self::Xz), // [TSVZ-REV-CODECS]
            "zst" | "zstd" => Some(Self::Zstd),
            _ => None,
        }
    }

    /// The name that `parts` prints, which is also a suffix.
    pub fn name(self) -> &'static str {
        match self {
            Self::Gzip => "gzip",
            Self::Bzip2 => "bzip2",
            Self::Xz => "xz",
            Self::Zstd => "zstd",
        }
    }

    /// Compresses `content` as one member.
    pub fn compress(self, content: &[u8]) -> io::Result<Vec<u8>> {
        let mut member = Vec::new();
        match self {
            Self::Gzip => {
                // It compresses about as well as other libraries do by default.
                let level = sirocco::deflate::Level::new(7);
                member = sirocco::compress(sirocco::Format::Gzip, level, content);
            }
            Self::Bzip2 => {
                // The level is a buffer size, which a short batch need not pay for.
                let level = bzip2::Compression::new((content.len() / 100_000).min(8) as u32 + 1);
                bzip2::bufread::BzEncoder::new(content, level).read_to_end(&mut member)?;
            }
            Self::Xz => {
                let mut options = LzmaOptions::new_preset(6)?;
                options.dict_size(content.len().clamp(4 << 10, 8 << 20) as u32);
                let stream =
                    Stream::new_stream_encoder(Filters::new().lzma2(&options), Check::Crc64)?;
                liblzma::bufread::XzEncoder::new_stream(content, stream)
                    .read_to_end(&mut member)?;
            }
            Self::Zstd => {
                let mut encoder = zstd::Encoder::new(&mut member, 0)?;
                encoder.include_checksum(true)?; // [TSVZ-REV-ZSTD-CHECKSUM]
                encoder.set_pledged_src_size(Some(content.len() as u64))?;
                encoder.write_all(content)?;
                encoder.finish()?;
            }
        }
        Ok(member)
    }

    /// Compresses lines as members of at most `size` bytes; a longer line gets one to itself.
    pub(crate) fn compress_lines(self, mut lines: &[u8], size: usize) -> io::Result<Vec<u8>> {
        let mut texts = Vec::new();
        while texts.is_empty() || !lines.is_empty() {
            let fitting = memchr::memrchr(b'\n', &lines[..size.min(lines.len())]); // [TSVZ-REV-MEMBER-SIZE]
            let end = fitting
                .or_else(|| memchr::memchr(b'\n', lines))
                .map_or(lines.len(), |end| end + 1);
            texts.push(&lines[..end]);
            lines = &lines[end..];
        }
        let compress = |texts: &[&[u8]]| {
            // No member stays open, so what is written can be decoded. [TSVZ-REV-OPEN-MEMBER]
            texts.iter().try_fold(Vec::new(), |mut members, text| {
                members.extend(self.compress(text)?);
                Ok(members)
            })
        };
        if texts.len() == 1 {
            return compress(&texts);
        }
        let threads = std::thread::available_parallelism().map_or(1, usize::from);
        std::thread::scope(|scope| {
            let shares = texts.chunks(texts.len().div_ceil(threads.min(limits::THREADS)));
            let start =
                |share| std::thread::Builder::new().spawn_scoped(scope, move || compress(share));
            let mut members = Vec::new();
            for thread in shares.map(start).collect::<io::Result<Vec<_>>>()? {
                members.extend(
                    thread
                        .join()
                        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))?,
                );
            }
            Ok(members)
        })
    }

    fn magic(self) -> &'static [u8] {
        match self {
            Self::Gzip => b"\x1F\x8B\x08",
            Self::Bzip2 => b"BZh",
            Self::Xz => b"\xFD7zXZ\0",
            Self::Zstd => b"\x28\xB5\x2F\xFD",
        }
    }

    /// Whether `head` opens a file of any codec, and no text that is likely.
    pub(crate) fn is_recognised(head: &[u8]) -> bool {
        Self::ALL.into_iter().any(|codec| {
            head.starts_with(codec.magic())
                && (codec != Self::Bzip2 || head.get(4..10) == Some(b"1AY&SY"))
        })
    }

    /// Whether a member can begin with `head`, which is shorter than the magic only at the end.
    fn may_begin(self, head: &[u8]) -> bool {
        self.magic()
            .iter()
            .zip(head)
            .all(|(magic, byte)| magic == byte)
            || match self {
                Self::Xz => is_old_lzma(head),
                // A skippable frame.
                Self::Zstd => matches!(head, [0x50..=0x5F, 0x2A, 0x4D, 0x18, ..]),
                Self::Gzip | Self::Bzip2 => false,
            }
    }
}

/// Whether `head` opens the container that `.lzma` meant before xz, which has no magic: the usual
/// settings, or any with a length that is unknown or within reason.
fn is_old_lzma(head: &[u8]) -> bool {
    let is_header = |head: &[u8; 13]| {
        let (dictionary, length) = (&head[1..5], &head[5..]);
        let is_sized = dictionary[0] == 0 && dictionary != [0; 4];
        head[0] < 225 && is_sized && (length == [0xFF; 8] || length.ends_with(&[0; 3]))
    };
    head.starts_with(&[0x5D, 0, 0]) || head.first_chunk().is_some_and(is_header)
}
