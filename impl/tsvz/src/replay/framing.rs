//! From the bytes of a file to committed lines.

use std::io::{self, Read, Seek};

use memchr::{memchr, memchr_iter, memmem, memrchr};

use super::{Problem, Replay};
use crate::codec::{Damage, Members, Source};
use crate::{Codec, OnCorruption, limits};

/// How a part ends, which decides what an append has to do first.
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
    /// An append has to stand after a damaged member.
    Damaged,
}

impl Replay {
    /// Replays the next uncompressed bytes of the current part, cut anywhere.
    pub fn feed(&mut self, mut bytes: &[u8]) {
        if self.is_stopped() {
            return;
        }
        if !self.place.pending.is_empty() {
            let Some(end) = memchr(b'\n', bytes) else {
                return self.hold_back(bytes);
            };
            self.hold_back(&bytes[..=end]);
            let line = std::mem::take(&mut self.place.pending);
            self.commit(&line);
            bytes = &bytes[end + 1..];
        }
        let committed = memrchr(b'\n', bytes).map_or(0, |end| end + 1); // §4.3
        self.commit(&bytes[..committed]);
        self.hold_back(&bytes[committed..]);
    }

    fn hold_back(&mut self, bytes: &[u8]) {
        if self.fits(self.place.pending.len() + bytes.len()) && !self.is_stopped() {
            self.place.pending.extend_from_slice(bytes);
        }
    }

    pub(super) fn fits(&mut self, line_length: usize) -> bool {
        if line_length > limits::LINE {
            self.give_up_part("the line is longer than 256 MiB");
        }
        line_length <= limits::LINE
    }

    /// Replays whole lines. Most logs need no decoding or stripping, and finding that out for a
    /// block at once is several times cheaper than line by line.
    fn commit(&mut self, block: &[u8]) {
        let plain = str::from_utf8(block).ok().filter(|_| self.is_plain(block));
        let mut start = 0;
        for end in memchr_iter(b'\n', block) {
            if !self.fits(end + 1 - start) || self.is_stopped() {
                return;
            }
            let raw = &block[start..=end];
            match plain {
                Some(text) if self.place.past_start && raw[0] != b'#' => {
                    self.digests.feed(raw);
                    self.plain_row(&text[start..end]);
                }
                _ => self.line(raw),
            }
            self.place.lines += 1;
            start = end + 1;
        }
    }

    /// Whether every field in `bytes` reads, and is printed, exactly as it stands.
    pub(super) fn is_plain(&self, bytes: &[u8]) -> bool {
        let delimiter = self.dialect.delimiter as u8;
        let lacks = |byte| byte == delimiter || memchr(byte, bytes).is_none();
        !self.dialect.loose
            && [b'<', b'\r', b'\0', b'\t'].into_iter().all(lacks)
            && (lacks(b' ')
                || (!bytes.ends_with(b" ")
                    && [delimiter, b'\n']
                        .into_iter()
                        .all(|next| memmem::find(bytes, &[b' ', next]).is_none())))
    }

    /// Replays the first `length` bytes of a file as the current part. If it is not compressed,
    /// `observe` sees its committed bytes.
    pub(crate) fn read_part(
        &mut self,
        file: impl Read + Seek,
        length: u64,
        codec: Option<Codec>,
        is_last: bool,
        observe: impl FnMut(&[u8]),
    ) -> Tail {
        let read = Source::new(file, length).and_then(|source| match codec {
            Some(codec) => self.read_members(Members::new(source, codec)), // §16.1
            None => self.read_plain(source, 0, observe),
        });
        let tail = read.unwrap_or_else(|error| {
            self.give_up_part(error);
            Tail::Clean
        });
        if self.dialect.loose && is_last {
            self.end_loose_file(tail)
        } else {
            self.end_part(tail)
        }
    }

    /// Replays an uncompressed part from the line that starts at `from`.
    pub(crate) fn read_plain<R: Read + Seek>(
        &mut self,
        mut source: Source<R>,
        from: u64,
        mut observe: impl FnMut(&[u8]),
    ) -> io::Result<Tail> {
        let length = source.length();
        // A writer may replace a torn tail at any moment, so it is not read at all.
        let sound = if self.dialect.loose {
            length
        } else {
            source.after_last(from..length, |byte| byte == b'\n')?
        };
        source.copy(from..sound, |bytes| {
            observe(bytes);
            self.feed(bytes);
        })?;
        if sound == length {
            return Ok(Tail::Clean);
        }
        self.note(Problem::TornTail, false); // §4.4
        Ok(Tail::Torn {
            sound,
            holds_lines: false,
        })
    }

    fn read_members<R: Read + Seek>(&mut self, mut members: Members<R>) -> io::Result<Tail> {
        let has_policy = self.dialect.draft.has_damage_policy();
        let (mut sound, mut sound_lines) = (0, 0);
        let mut last = None;
        while !self.is_stopped() {
            let Some(member) = members.next()? else { break };
            if self.place.pending.is_empty() {
                (sound, sound_lines) = (member.start, self.place.lines);
            }
            let usable = match member.damage {
                None => true,
                Some(Damage::CutShort) => {
                    // A crash cuts the end of a file. Before another member, rows may be gone.
                    self.note(
                        Problem::CutShort(member.start),
                        !member.is_last && !has_policy,
                    );
                    true
                }
                Some(Damage::Corrupt) if has_policy => {
                    self.tolerates(Problem::CorruptMember(member.start))
                }
                Some(Damage::Corrupt) => {
                    self.note(Problem::CorruptMember(member.start), true);
                    true
                }
            };
            if usable {
                members.copy(&member, |bytes| self.feed(bytes))?; // [TSVZ-REV-MEMBERS]
            }
            if member.damage.is_some() {
                self.place.pending.clear(); // [TSVZ-REV-BAD-MEMBER]
                self.place.past_start = true;
            }
            last = Some(member);
        }
        Ok(match last.filter(|member| member.damage.is_some()) {
            Some(member) if member.damage == Some(Damage::Corrupt) => Tail::Damaged,
            Some(member) if has_policy && !members.could_absorb_another(&member)? => Tail::Damaged,
            None if self.place.pending.is_empty() => Tail::Clean,
            _ => Tail::Torn {
                sound,
                holds_lines: self.place.lines > sound_lines,
            },
        })
    }

    /// Applies `#_on_corruption_#`, and tells whether what is left of the damage is to be used.
    pub(super) fn tolerates(&mut self, damage: Problem) -> bool {
        let policy = self.markers.on_corruption; // [TSVZ-REV-ON-CORRUPTION]
        self.stopped = policy == OnCorruption::Stop;
        self.note(damage, self.stopped); // [TSVZ-REV-STOPPED-READ]
        policy == OnCorruption::Recover
    }

    fn end_part(&mut self, tail: Tail) -> Tail {
        // However well they would parse, these bytes were never committed. §4.5
        if !std::mem::take(&mut self.place.pending).is_empty() {
            self.note(Problem::TornTail, false);
        }
        tail
    }

    /// Editors and spreadsheets often save the last line without a newline.
    fn end_loose_file(&mut self, mut tail: Tail) -> Tail {
        if !self.place.pending.is_empty() {
            self.feed(b"\n");
            tail = Tail::Unterminated;
        }
        if !self.place.open_record.is_empty() {
            self.place.lines -= self.place.open_record.matches('\n').count() as u64;
            self.give_up_part("a quoted field is never closed");
        }
        tail
    }
}
