//! Compression: each codec's names, and how one member is written and read.

mod members;
mod source;

use std::io::{self, BufRead, Read, Write};

use liblzma::stream::Stream;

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

/// Why a member did not decode to its end.
enum Failure {
    RanOut,
    Corrupt,
    /// The data of a gzip member is whole, and its 8-byte trailer disagrees.
    Trailer,
    /// It asks for more memory than it may have, or for something else that only its maker has.
    PastLimit,
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        use liblzma::stream::Error::{Mem, MemLimit, Options};
        let of_xz = error.get_ref().and_then(|cause| cause.downcast_ref());
        // The zstd crate keeps only the text of an error.
        let of_zstd = [
            "too much memory",
            "not enough memory",
            "Dictionary mismatch",
        ];
        if error.kind() == io::ErrorKind::UnexpectedEof {
            Self::RanOut
        } else if matches!(of_xz, Some(Mem | MemLimit | Options))
            || of_zstd.iter().any(|text| error.to_string().contains(text))
        {
            Self::PastLimit
        } else {
            Self::Corrupt
        }
    }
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
                flate2::bufread::GzEncoder::new(content, flate2::Compression::default())
                    .read_to_end(&mut member)?;
            }
            Self::Bzip2 => {
                let level = bzip2::Compression::new(self.level(content.len()));
                bzip2::bufread::BzEncoder::new(content, level).read_to_end(&mut member)?;
            }
            Self::Xz => {
                liblzma::bufread::XzEncoder::new(content, self.level(content.len()))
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

    /// For bzip2 and xz a level is mostly a buffer size, which a short batch need not pay for.
    fn level(self, length: usize) -> u32 {
        match self {
            Self::Bzip2 => (length / 100_000).min(8) as u32 + 1,
            _ if length < 1 << 18 => 0,
            _ => 2,
        }
    }

    /// Compresses lines as members of at most `size` bytes; a longer line gets one to itself.
    pub(crate) fn compress_lines(self, mut lines: &[u8], size: usize) -> io::Result<Vec<u8>> {
        let mut members = Vec::new();
        loop {
            let fitting = memchr::memrchr(b'\n', &lines[..size.min(lines.len())]); // [TSVZ-REV-MEMBER-SIZE]
            let end = fitting
                .or_else(|| memchr::memchr(b'\n', lines))
                .map_or(lines.len(), |end| end + 1);
            // No member stays open, so what is written can be decoded. [TSVZ-REV-OPEN-MEMBER]
            members.extend(self.compress(&lines[..end])?);
            lines = &lines[end..];
            if lines.is_empty() {
                return Ok(members);
            }
        }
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

    /// Decodes one member, and consumes nothing after it.
    fn decode(
        self,
        input: &mut impl BufRead,
        buffer: &mut [u8],
        sink: &mut dyn FnMut(&[u8]),
    ) -> Result<(), Failure> {
        match self {
            Self::Gzip => decode_gzip(input, buffer, sink),
            Self::Bzip2 => drain(bzip2::bufread::BzDecoder::new(input), buffer, sink),
            Self::Xz => {
                let stream =
                    Stream::new_auto_decoder(limits::XZ_MEMORY, 0).map_err(io::Error::from)?;
                drain(
                    liblzma::bufread::XzDecoder::new_stream(input, stream),
                    buffer,
                    sink,
                )
            }
            Self::Zstd => {
                let mut decoder = zstd::Decoder::with_buffer(input)?.single_frame();
                decoder.window_log_max(limits::ZSTD_WINDOW_LOG)?;
                drain(decoder, buffer, sink)
            }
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

/// The trailer is checked here because zero fill in it has to be told from other damage.
fn decode_gzip(
    input: &mut impl BufRead,
    buffer: &mut [u8],
    sink: &mut dyn FnMut(&[u8]),
) -> Result<(), Failure> {
    let mut header = flate2::bufread::GzDecoder::new(&mut *input);
    if header.header().is_none() {
        return Err(header
            .read(buffer)
            .err()
            .map_or(Failure::Corrupt, Failure::from));
    }
    let mut crc = flate2::Crc::new();
    drain(
        flate2::bufread::DeflateDecoder::new(&mut *input),
        buffer,
        &mut |bytes| {
            crc.update(bytes);
            sink(bytes);
        },
    )?;
    let mut trailer = [0; 8];
    input.read_exact(&mut trailer)?;
    let computed = [crc.sum().to_le_bytes(), crc.amount().to_le_bytes()];
    if trailer == computed.as_flattened() {
        Ok(())
    } else {
        Err(Failure::Trailer)
    }
}

fn drain(
    mut decoder: impl Read,
    buffer: &mut [u8],
    sink: &mut dyn FnMut(&[u8]),
) -> Result<(), Failure> {
    loop {
        match decoder.read(buffer)? {
            0 => return Ok(()),
            count => sink(&buffer[..count]),
        }
    }
}
