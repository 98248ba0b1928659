//! From the bytes of a file to committed lines.

use std::io::{self, Read, Seek};

use memchr::{memchr, memrchr};

use super::tail::unlike_a_record;
use super::{Problem, Replay, Tail};
use crate::codec::{Damage, Member, Members, Source};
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
            let (was_between_lines, lines) = (self.place.pending.is_empty(), self.place.lines);
            let is_trusting = self.is_trusting;
            let next = match is_trusting {
                true => members.next_into(&mut |bytes| self.feed(bytes)),
                false => members.next(),
            };
            let Some(member) = next? else { break };
            if is_trusting && member.damage.is_some() {
                self.is_trusting = false;
                return Ok(Tail::Damaged);
            }
            // A crash cuts the end of a file. Before another member, rows may be gone.
            self.note_cut(last_damage.as_ref(), !has_policy);
            if was_between_lines {
                (sound, sound_lines) = (member.start, lines);
            }
            let usable = member.damage != Some(Damage::Corrupt)
                || self.tolerates(Problem::CorruptMember(member.start));
            if usable && !is_trusting {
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
