//! Decodes one member at a time.

use std::io::{self, BufRead, Read};

use liblzma::stream::Stream;
use sirocco::{Format, inflate};
use zstd::zstd_safe::{DCtx, ResetDirective};

use super::Codec;
use crate::limits;

/// Why a member did not decode to its end.
pub(super) enum Failure {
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

/// Keeps its tables between members, since making them costs more than a short member does.
pub(super) struct Decoder {
    codec: Codec,
    buffer: Vec<u8>,
    inflater: Option<Box<inflate::Decoder>>,
    zstd: Option<DCtx<'static>>,
}

impl Decoder {
    pub fn new(codec: Codec) -> Self {
        Self {
            codec,
            // The inflater keeps its window here too.
            buffer: vec![0; limits::BUFFER + inflate::MIN_BUFFER_LEN],
            inflater: None,
            zstd: None,
        }
    }

    /// Decodes one member, and consumes nothing after it.
    pub fn decode(
        &mut self,
        input: &mut impl BufRead,
        sink: &mut dyn FnMut(&[u8]),
    ) -> Result<(), Failure> {
        let mut decoder: Box<dyn Read> = match self.codec {
            Codec::Gzip => return self.decode_gzip(input, sink),
            Codec::Bzip2 => Box::new(bzip2::bufread::BzDecoder::new(input)),
            Codec::Xz => {
                let stream =
                    Stream::new_auto_decoder(limits::XZ_MEMORY, 0).map_err(io::Error::from)?;
                Box::new(liblzma::bufread::XzDecoder::new_stream(input, stream))
            }
            Codec::Zstd => {
                let context = self.zstd.get_or_insert_with(DCtx::create);
                context
                    .reset(ResetDirective::SessionOnly)
                    .map_err(|_| Failure::Corrupt)?;
                let mut decoder = zstd::Decoder::with_context(input, context).single_frame();
                decoder.window_log_max(limits::ZSTD_WINDOW_LOG)?;
                Box::new(decoder)
            }
        };
        loop {
            match decoder.read(&mut self.buffer)? {
                0 => return Ok(()),
                count => sink(&self.buffer[..count]),
            }
        }
    }

    /// The trailer is checked here because zero fill in it has to be told from other damage.
    fn decode_gzip(
        &mut self,
        input: &mut impl BufRead,
        sink: &mut dyn FnMut(&[u8]),
    ) -> Result<(), Failure> {
        if let [0x1F, 0x8B, 8, 0, _, _, _, _, _, _, ..] = input.fill_buf()? {
            // Without flags, the header has nothing more to parse.
            input.consume(10);
        } else {
            let mut header = flate2::bufread::GzDecoder::new(&mut *input);
            if header.header().is_none() {
                let error = header.read(&mut self.buffer).err();
                return Err(error.map_or(Failure::Corrupt, Failure::from));
            }
        }
        let inflater = self
            .inflater
            .get_or_insert_with(|| inflate::Decoder::new(Format::Deflate).into());
        inflater.reset();
        let (mut crc, mut taken, mut filled) = (flate2::Crc::new(), 0_usize, 0);
        loop {
            if filled == self.buffer.len() {
                filled -= inflater.make_room(&mut self.buffer);
            }
            // Shown much input, it builds tables that cost more than all of a short member.
            let bytes = input.fill_buf()?;
            let shown = &bytes[..bytes.len().min(taken.saturating_mul(4).max(256))];
            let before = inflater.total_out();
            let step = inflater.decompress(shown, &mut self.buffer, false);
            let step = step.map(|progress| (progress.consumed, progress.done));
            // A step that fails may have given text too.
            let text = &self.buffer[filled..][..(inflater.total_out() - before) as usize];
            crc.update(text);
            sink(text);
            let (consumed, is_done) = step.map_err(|_| Failure::Corrupt)?;
            input.consume(consumed);
            if is_done {
                break;
            }
            if consumed == 0 && text.is_empty() {
                return Err(Failure::RanOut);
            }
            (taken, filled) = (taken + consumed, filled + text.len());
        }
        let mut trailer = [0; 8];
        input.read_exact(&mut trailer)?;
        let computed = [crc.sum().to_le_bytes(), crc.amount().to_le_bytes()];
        (trailer == computed.as_flattened())
            .then_some(())
            .ok_or(Failure::Trailer)
    }
}
