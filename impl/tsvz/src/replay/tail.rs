//! How a part ends, which decides what an append has to do first.

use std::io::{self, Read, Seek};

use crate::Codec;
use crate::codec::{Members, Source};

pub(crate) const CR_ALONE: &str = "its lines end in CR alone, and have to end in LF or CRLF";

/// How much of a tail has to look like a record.
const SAMPLE: u64 = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tail {
    Clean,
    /// The last line of a loose file lacks its newline.
    Unterminated,
    /// Uncommitted bytes follow. The file is clean up to `sound`; only in a compressed part can
    /// there be committed lines after that.
    Torn {
        sound: u64,
        holds_lines: bool,
    },
    /// The codec's own program would not read a member that followed the bytes from here on.
    Unappendable {
        from: u64,
    },
    /// No crash of a writer leaves this, so it is somebody's data, for the reason given.
    NotALog(&'static str),
    /// An append has to stand after a damaged member.
    Damaged,
}

impl Tail {
    /// How a part ends, if its last bytes tell.
    pub fn glimpse<R: Read + Seek>(
        mut source: Source<R>,
        codec: Option<Codec>,
    ) -> io::Result<Option<Self>> {
        Ok(match codec {
            Some(codec) => Members::new(source, codec)
                .ends_in_a_line()?
                .then_some(Self::Clean),
            None => Some(Self::of_plain(&mut source, 0)?.1),
        })
    }

    /// Where the committed lines of an uncompressed part end, not before `from`, and what follows.
    pub fn of_plain<R: Read + Seek>(source: &mut Source<R>, from: u64) -> io::Result<(u64, Self)> {
        let length = source.length();
        let sound = source.after_last(from..length, |byte| byte == b'\n')?;
        let rest = source.bytes_in(sound..length.min(sound + SAMPLE))?;
        let objection = other_format(&source.bytes_in(0..length.min(10))?);
        let tail = match objection.or_else(|| unlike_a_record(&rest)) {
            Some(reason) => Self::NotALog(reason),
            None if sound == length => Self::Clean,
            None => Self::Torn {
                sound,
                holds_lines: false,
            },
        };
        Ok((sound, tail))
    }
}

/// What a file that begins so is, if it is not UTF-8 text.
pub(super) fn other_format(head: &[u8]) -> Option<&'static str> {
    match head {
        [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] => Some("it is saved as UTF-16, and has to be UTF-8"),
        [b'P', b'K', 3, 4, ..] => Some("it is a zip archive or a workbook, and has to be text"),
        _ => {
            Codec::is_recognised(head).then_some("it is compressed, and its name lacks the suffix")
        }
    }
}

/// Why these bytes after the last newline cannot be the beginning of one record.
pub(super) fn unlike_a_record(tail: &[u8]) -> Option<&'static str> {
    // A crash can leave zeros where the rest was to go.
    let written = tail.iter().rposition(|&byte| byte != 0 && byte != b'\r');
    let tail = &tail[..written.map_or(0, |last| last + 1)];
    if str::from_utf8(tail).is_err_and(|error| error.error_len().is_some()) {
        return Some("it ends in bytes that are not text, which have to be removed");
    }
    tail.contains(&b'\r').then_some(CR_ALONE)
}
