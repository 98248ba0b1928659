//! From the bytes of a file to committed lines.

use std::io::{self, Read, Seek};

use memchr::{memchr, memmem, memrchr};

use super::rows::PREFETCHED_LINES;
use super::tail::unlike_a_record;
use super::{Problem, Replay, Tail};
use crate::codec::{Damage, Member, Members, Source};
use crate::dialect::line_ranges;
use crate::{Codec, OnCorruption, limits};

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
        if self.may_read(self.place.pending.len() + bytes.len()) {
            self.place.pending.extend_from_slice(bytes);
        }
    }

    /// Whether the part goes on to a line of this length.
    pub(super) fn may_read(&mut self, line_length: usize) -> bool {
        if let Err(too_long) = limits::check_line(line_length) {
            self.give_up_part(too_long);
        }
        !self.is_stopped()
    }

    /// Replays whole lines. Most logs need no decoding or stripping, and finding that out for a
    /// block at once is several times cheaper than line by line.
    fn commit(&mut self, block: &[u8]) {
        if let Some(text) = str::from_utf8(block)
            .ok()
            .filter(|text| self.is_plain(text))
        {
            return self.commit_plain(text);
        }
        let read = if self.dialect.loose {
            Self::loose_line
        } else {
            Self::line
        };
        for line in line_ranges(block) {
            if self.may_read(line.len()) {
                read(self, &block[line]);
                self.place.lines += 1;
            }
        }
    }

    fn commit_plain(&mut self, block: &str) {
        let mut lines = line_ranges(block.as_bytes())
            .map(|line| (&block[line.clone()], &block[line.start..line.end - 1]))
            .peekable();
        let mut group = Vec::new();
        while lines.peek().is_some() {
            group.extend(
                lines
                    .by_ref()
                    .take(PREFETCHED_LINES)
                    .map(|(raw, row)| (raw, row, self.dialect.cut(row).0.len())),
            );
            self.live
                .prefetch(group.iter().map(|&(_, row, key_length)| &row[..key_length]));
            for (raw, row, key_length) in group.drain(..) {
                if !self.may_read(raw.len()) {
                    return;
                }
                if self.place.past_start && !raw.starts_with('#') {
                    self.digests.feed(raw.as_bytes());
                    self.store(row, key_length);
                } else {
                    self.line(raw.as_bytes());
                }
                self.place.lines += 1;
            }
        }
    }

    /// Whether every field in these lines reads, and is printed, exactly as it stands.
    fn is_plain(&self, lines: &str) -> bool {
        let (bytes, delimiter) = (lines.as_bytes(), self.dialect.delimiter as u8);
        let ends_no_field = |white| {
            let precedes = |next| memmem::find(bytes, &[white, next]).is_some();
            white == delimiter
                || memchr(white, bytes).is_none()
                || !(precedes(delimiter) || precedes(b'\n'))
        };
        self.dialect.is_usual(lines) && ends_no_field(b' ') && ends_no_field(b'\t')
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
        // A writer may replace a torn tail at any moment, so it is not replayed at all.
        let (sound, tail) = match self.dialect.loose {
            true => (length, Tail::Clean),
            false => Tail::of_plain(&mut source, from)?,
        };
        source.copy(from..sound, |bytes| {
            observe(bytes);
            self.feed(bytes);
        })?;
        self.note_tail(tail);
        Ok(tail)
    }

    fn note_tail(&mut self, tail: Tail) {
        match tail {
            Tail::Torn { .. } => self.note(Problem::TornTail, false), // §4.4
            Tail::NotALog(reason) => self.note(Problem::NotALog(reason), false),
            _ => {}
        }
    }

    fn read_members<R: Read + Seek>(&mut self, mut members: Members<R>) -> io::Result<Tail> {
        let has_policy = self.dialect.draft.has_damage_policy();
        let (mut sound, mut sound_lines) = (0, 0);
        let mut last_damage = None;
        while !self.is_stopped() {
            let Some(member) = members.next()? else { break };
            // A crash cuts the end of a file. Before another member, rows may be gone.
            self.note_cut(last_damage.as_ref(), !has_policy);
            if self.place.pending.is_empty() {
                (sound, sound_lines) = (member.start, self.place.lines);
            }
            let usable = member.damage != Some(Damage::Corrupt)
                || self.tolerates(Problem::CorruptMember(member.start));
            if usable {
                members.copy(&member, |bytes| self.feed(bytes))?; // [TSVZ-REV-MEMBERS]
            }
            last_damage = member.damage.map(|damage| (damage, member));
            if last_damage.is_some() {
                self.place.pending.clear(); // [TSVZ-REV-BAD-MEMBER]
                self.place.past_start = true;
            }
        }
        self.note_cut(last_damage.as_ref(), false);
        let unappendable = members.unappendable_from();
        Ok(match last_damage {
            Some((Damage::Corrupt, _)) => Tail::Damaged,
            Some((_, cut)) if has_policy && !members.could_absorb_another(&cut)? => Tail::Damaged,
            None if unappendable.is_some() || self.place.pending.is_empty() => {
                unappendable.map_or(Tail::Clean, |from| Tail::Unappendable { from })
            }
            _ => Tail::Torn {
                sound,
                holds_lines: self.place.lines != sound_lines,
            },
        })
    }

    fn note_cut(&mut self, damaged: Option<&(Damage, Member)>, fatal: bool) {
        if let Some((Damage::CutShort, member)) = damaged {
            self.note(Problem::CutShort(member.start), fatal);
        }
    }

    /// Applies `#_on_corruption_#`, and tells whether what is left of the damage is to be used.
    pub(super) fn tolerates(&mut self, damage: Problem) -> bool {
        if !self.dialect.draft.has_damage_policy() {
            self.note(damage, true);
            return true;
        }
        let policy = self.markers.on_corruption; // [TSVZ-REV-ON-CORRUPTION]
        self.stopped = policy == OnCorruption::Stop;
        self.note(damage, self.stopped); // [TSVZ-REV-STOPPED-READ]
        policy == OnCorruption::Recover
    }

    fn end_part(&mut self, tail: Tail) -> Tail {
        // However well they would parse, these bytes were never committed. §4.5
        let pending = std::mem::take(&mut self.place.pending);
        if let Some(reason) = unlike_a_record(&pending) {
            self.note(Problem::NotALog(reason), false);
            return Tail::NotALog(reason);
        }
        if !pending.is_empty() {
            self.note(Problem::TornTail, false);
        }
        tail
    }
}
