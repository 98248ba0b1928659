//! Making compressed members, sound or damaged, and reading them back.

use std::io::{self, Read, Write};

use crate::scenario::{Codec, Corruption};
use liblzma::stream::{Check, LzmaOptions, Stream};

use super::LARGEST_FILE;
use crate::record::committed;

/// One whole member. A low level keeps the encoders' tables small.
pub fn compress(codec: Codec, text: &[u8]) -> Vec<u8> {
    fn through<W: Write>(mut encoder: W, text: &[u8]) -> io::Result<W> {
        encoder.write_all(text).map(|()| encoder)
    }
    let lzma = |stream| {
        through(
            liblzma::write::XzEncoder::new_stream(Vec::new(), stream),
            text,
        )?
        .finish()
    };
    let member = || match codec {
        Codec::Gzip => through(
            flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default()),
            text,
        )?
        .finish(),
        Codec::Bzip2 => through(
            bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::fast()),
            text,
        )?
        .finish(),
        Codec::Xz => lzma(Stream::new_easy_encoder(0, Check::Crc64)?),
        Codec::Lzma => lzma(Stream::new_lzma_encoder(&LzmaOptions::new_preset(0)?)?),
        Codec::Zstd => {
            let mut encoder = zstd::Encoder::new(Vec::new(), 1)?;
            encoder.include_checksum(true)?;
            through(encoder, text)?.finish()
        }
    };
    member().expect("compressing into memory succeeds")
}

/// Damages a member that [`compress`] made.
pub fn corrupt(codec: Codec, member: &mut [u8], place: Corruption) {
    let end = member.len();
    match (codec, place) {
        // A reserved block type, a wrong block magic, bad block flags, a reserved header bit.
        (Codec::Gzip, Corruption::Body) => member[10] |= 0b110,
        (Codec::Bzip2, Corruption::Body) => member[4] ^= 0x55,
        (Codec::Xz | Codec::Lzma, Corruption::Body) => member[13] ^= 0x55,
        (Codec::Zstd, Corruption::Body) => member[4] |= 0b1000,
        (Codec::Gzip, Corruption::Check) => member[end - 8] ^= 0x55,
        (Codec::Bzip2, Corruption::Check) => member[10] ^= 0x55,
        (Codec::Xz, Corruption::Check) => {
            // The block's check ends where the index begins, and the footer gives the index's size.
            let index_size = (usize::from(member[end - 8]) + 1) * 4;
            member[end - 12 - index_size - 1] ^= 0x55;
        }
        (Codec::Lzma | Codec::Zstd, Corruption::Check) => member[end - 1] ^= 0x55,
    }
}

/// The text of all members, and whether each was whole. A bad one gives its complete lines, and
/// reading resumes at the next magic number.
pub fn decompress(codec: Codec, mut bytes: &[u8]) -> (Vec<u8>, bool) {
    let magic: &[u8] = match codec {
        Codec::Gzip => b"\x1f\x8b\x08",
        Codec::Bzip2 => b"BZh",
        Codec::Xz | Codec::Lzma => b"\xfd7zXZ\0",
        Codec::Zstd => b"\x28\xb5\x2f\xfd",
    };
    let (mut text, mut whole) = (Vec::new(), true);
    while !bytes.is_empty() && (text.len() as u64) < LARGEST_FILE {
        let (mut rest, sound) = (bytes, text.len());
        if read_member(codec, &mut rest, &mut text).is_err() || rest.len() == bytes.len() {
            let mut span;
            (span, rest) = bytes.split_at(
                memchr::memmem::find(&bytes[1..], magic).map_or(bytes.len(), |at| at + 1),
            );
            text.truncate(sound);
            if span.iter().any(|&byte| byte != 0) {
                whole = false;
                // What it gives before it fails is all that is wanted.
                let _ = read_member(codec, &mut span, &mut text);
                text.truncate(committed(&text).len());
            }
        }
        bytes = rest;
    }
    (text, whole)
}

/// The text of each member, up to the first bad one.
pub fn members(codec: Codec, mut bytes: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    std::iter::from_fn(move || {
        let (before, mut text) = (bytes.len(), Vec::new());
        read_member(codec, &mut bytes, &mut text).ok()?;
        (bytes.len() < before).then_some(text)
    })
}

fn read_member(codec: Codec, input: &mut &[u8], text: &mut Vec<u8>) -> io::Result<usize> {
    let decoder: Box<dyn Read> = match codec {
        Codec::Gzip => Box::new(flate2::bufread::GzDecoder::new(input)),
        Codec::Bzip2 => Box::new(bzip2::bufread::BzDecoder::new(input)),
        Codec::Xz | Codec::Lzma => Box::new(liblzma::bufread::XzDecoder::new_stream(
            input,
            Stream::new_auto_decoder(u64::MAX, 0)?,
        )),
        Codec::Zstd => Box::new(zstd::Decoder::with_buffer(input)?.single_frame()),
    };
    decoder.take(LARGEST_FILE).read_to_end(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    const CODECS: [Codec; 4] = [Codec::Gzip, Codec::Bzip2, Codec::Xz, Codec::Zstd];

    #[test]
    fn members_join() {
        for codec in CODECS {
            let file = [&b"a\t"[..], b"", b"1\nb"]
                .map(|text| compress(codec, text))
                .concat();
            assert_eq!(
                decompress(codec, &file),
                (b"a\t1\nb".to_vec(), true),
                "{codec:?}"
            );
        }
        assert_eq!(
            decompress(Codec::Xz, &compress(Codec::Lzma, b"a\t1\n")),
            (b"a\t1\n".to_vec(), true)
        );
    }

    #[test]
    fn damage_is_noticed_and_reading_resumes() {
        for codec in CODECS {
            for place in [Corruption::Body, Corruption::Check] {
                let mut bad = compress(codec, b"b\t2\n");
                corrupt(codec, &mut bad, place);
                let (text, whole) = decompress(
                    codec,
                    &[compress(codec, b"a\t1\n"), bad, compress(codec, b"c\t3\n")].concat(),
                );
                assert!(
                    !whole && text.starts_with(b"a\t1\n") && text.ends_with(b"c\t3\n"),
                    "{codec:?} {place:?}"
                );
                assert!(place == Corruption::Check || text.len() == 8, "{codec:?}");
            }
        }
    }
}
