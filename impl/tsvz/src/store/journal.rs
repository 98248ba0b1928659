//! The first line of a guard: whose it is, and what its rewrite can have left of the part.
//!
//! With that, a part that the rewrite left is told from one that somebody saved afterwards.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::PathBuf;

use super::lock;
use super::stamp::Stamp;
use crate::codec::{Damage, Members, Source};
use crate::dialect::{lines_in, unframe};
use crate::replay::Row;
use crate::{Dialect, PartName, Replay, limits, marker};

/// A write that is cut off ends between two pages, which are multiples of this.
const BLOCK: usize = 4096;

/// A part is to keep its first bytes, and have others after them.
pub(super) struct Change<'a> {
    pub kept: u64,
    /// The new bytes, as the file is to have them.
    pub bytes: &'a [u8],
}

/// What a guard means to the part before it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Verdict {
    /// It holds the state of the store.
    Needed,
    /// The part is whole, and the guard holds nothing more.
    Spent,
    /// The part was changed afterwards.
    Overtaken,
}

/// A guard on disk.
pub(super) struct Journal {
    pub path: PathBuf,
    pub length: u64,
    file: File,
    /// The words of the first line. Guards of the first release have none.
    words: Vec<String>,
    /// Where the second line starts.
    start: u64,
}

/// The first line of a guard of `body_length` more bytes for these parts. If the last part that
/// is no guard is to change, the body of a plain one has to end in the change's bytes.
pub(super) fn first_line(
    parts: &[PartName],
    dialect: Dialect,
    body_length: usize,
    change: Option<(&File, &Change<'_>)>,
) -> io::Result<String> {
    let owner = owner_name(&parts[0]);
    let mut line = format!("{}{}{owner}", marker::GUARD, dialect.delimiter);
    if let Some((file, &Change { kept, bytes })) = change {
        let before = sums(file, u64::MAX, b"")?;
        let (start, after) = (sums(file, kept, b"")?, sums(file, kept, bytes)?);
        let (count, added) = (parts.len(), bytes.len());
        line += &format!(" {count} {body_length} {kept} {added} {before} {start} {after}");
    }
    Ok(line + "\n")
}

/// Only the suffix, which stays true if the store is renamed.
fn owner_name(part: &PartName) -> &str {
    let suffix = part.codec_suffix().filter(|_| part.ordinal.is_none());
    suffix.unwrap_or("plain")
}

/// A CRC of each block of a file's first bytes and `more`, in hexadecimal.
fn sums(file: &File, length: u64, more: &[u8]) -> io::Result<String> {
    let length = length.min(file.metadata()?.len());
    let mut input = Source::new(file, length)?.chain(more);
    let (mut text, mut block) = (String::new(), Vec::new());
    while input.by_ref().take(BLOCK as u64).read_to_end(&mut block)? > 0 {
        text += &hex::encode(crc32fast::hash(&block).to_be_bytes());
        block.clear();
    }
    Ok(text)
}

impl Journal {
    /// `None` means that the part is no guard.
    pub fn of(part: &PartName) -> Option<Self> {
        let mut file = lock::open(&part.path, false).ok()?;
        let mut line = vec![0; marker::GUARD.len()];
        file.read_exact(&mut line).ok()?;
        (line == marker::GUARD.as_bytes()).then_some(())?;
        limits::finish_line(&mut BufReader::new(&file), &mut line).ok()?;
        let mut value = str::from_utf8(&unframe(&line)[marker::GUARD.len()..])
            .ok()?
            .chars();
        let words = value
            .next()
            .map(|_| value.as_str().split(' ').map(Into::into));
        Some(Self {
            path: part.path.clone(),
            length: file.metadata().ok()?.len(),
            words: words.into_iter().flatten().collect(),
            start: line.len() as u64,
            file,
        })
    }

    /// Which of these unnumbered files the guard says it is for.
    pub fn owner<'a>(&self, files: &'a [PartName]) -> Option<&'a PartName> {
        let name = self.words.first()?;
        files.iter().find(|file| owner_name(file) == name)
    }

    /// A part that cannot be read is reported by whoever reads it next.
    pub fn verdict(&self, part: &PartName, dialect: Dialect) -> Verdict {
        let verdict = match self.words.is_empty() {
            true => self.judge_by_rows(part, dialect).ok(),
            false => self.judge(part).ok().flatten(),
        };
        verdict.unwrap_or(Verdict::Needed)
    }

    fn judge(&self, part: &PartName) -> io::Result<Option<Verdict>> {
        let [_, count, body, kept, added, before, start, after] = &self.words[..] else {
            return Ok(None);
        };
        let number = |word: &str| word.parse::<u64>().map_err(io::Error::other);
        let (end, kept) = (self.start.saturating_add(number(body)?), number(kept)?);
        let file = lock::open(&part.path, false)?;
        let (length, now) = (file.metadata()?.len(), sums(&file, u64::MAX, b"")?);
        if self.length == end && (now == *after || (now == *before && count == "1")) {
            return Ok(Some(Verdict::Spent));
        }
        if [before, start, after].contains(&&now) {
            return Ok(Some(Verdict::Needed));
        }
        // A power cut can leave a file its new length, and zeros for the bytes that came last.
        let written =
            Source::new(&file, length)?.after_last(kept.min(length)..length, |byte| byte != 0)?;
        let is_half_written = if sums(&file, kept, b"")? != *start {
            false
        } else if let Some(codec) = part.codec {
            // Nobody saves a file that is cut short.
            let damage_before = |end| {
                let mut members = Members::new(Source::new(&file, end)?, codec).starting_at(kept);
                let mut damage = None;
                while let Some(member) = members.next()? {
                    damage = member.damage;
                }
                io::Result::Ok(damage)
            };
            match damage_before(length)? {
                _ if written == kept => true,
                Some(Damage::CutShort) => true,
                Some(_) => damage_before(written)? == Some(Damage::CutShort),
                None => false,
            }
        } else {
            let added = end.saturating_sub(number(added)?)..end;
            let mut text = Source::new(&self.file, self.length)?.bytes_in(added)?;
            if part.strict {
                text.starts_with(&Source::new(&file, length)?.bytes_in(kept..written)?)
            } else {
                let is_long_enough =
                    length as usize >= text.len() || length.is_multiple_of(BLOCK as u64);
                text.resize(length as usize, b'\n');
                let padded = sums(&file, 0, &text)?;
                let has = |sums: &str, at| sums.get(at..at + 8) == now.get(at..at + 8);
                let mut blocks = (0..now.len()).step_by(8);
                is_long_enough
                    && blocks.all(|at| {
                        has(&padded, at) || (now.len() == before.len() && has(before, at))
                    })
            }
        };
        Ok(Some(if is_half_written {
            Verdict::Needed
        } else {
            Verdict::Overtaken
        }))
    }

    /// Without sums, all that shows is a newer file with a row that its rewrite never had.
    fn judge_by_rows(&self, part: &PartName, dialect: Dialect) -> io::Result<Verdict> {
        let changed = |path| Stamp::at(path).map(|stamp| stamp.changed);
        let is_lone_text = part.codec.is_none() && part.ordinal.is_none();
        if !is_lone_text || changed(&part.path) < changed(&self.path) {
            return Ok(Verdict::Needed);
        }
        let guard = String::from_utf8_lossy(&std::fs::read(&self.path)?).into_owned();
        let known = foldhash::HashSet::from_iter(lines_in(&guard));
        let mut replay = Replay::new(dialect);
        replay.feed(&std::fs::read(&part.path)?);
        let is_known =
            |row: Row<'_>| known.contains(row.line) || known.contains(&*replay.resolved(row));
        Ok(if replay.live.iter().all(is_known) {
            Verdict::Needed
        } else {
            Verdict::Overtaken
        })
    }
}
