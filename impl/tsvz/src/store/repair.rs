//! Makes a compressed part fit to take another member.

use std::io;

use super::disk::replace_from;
use super::guard::{Cover, Guard};
use super::journal::Change;
use super::lock::Locked;
use super::state::Store;
use crate::codec::{Members, Source};
use crate::error::At;
use crate::replay::{Keep, Tail};
use crate::snapshot::Follows;
use crate::{Codec, Error, Outcome};

impl Store {
    /// Removes the uncommitted end of the active part, which a new member would join, or writes
    /// anew what the codec's own program would stop at.
    pub(super) fn repair_compressed_tail(&mut self, outcome: &mut Outcome) -> Result<(), Error> {
        let hold = self.hold_exclusively()?;
        let view = self.view_under(&hold, Keep::for_rewrite(true, true))?;
        let ((part, active), replay) = (hold.active()?, &view.replay);
        let (codec, kept, has_text) = match (part.codec, view.tail) {
            (Some(codec), Tail::Torn { sound, holds_lines }) => (codec, sound, holds_lines),
            (Some(codec), Tail::Unappendable { from }) => (codec, from, from == 0),
            _ => return Ok(()),
        };
        if !has_text {
            return replace_from(&active.file, kept, b"").at(&part.path);
        }
        replay.require_whole()?;
        let mut text = text_from(active, codec, kept).at(&part.path)?;
        if let Tail::Torn { .. } = view.tail {
            text.truncate(memchr::memrchr(b'\n', &text).map_or(0, |end| end + 1));
        }
        let bytes = &codec
            .compress_lines(&text, replay.markers().member_size)
            .at(&part.path)?;
        let cover = Cover {
            replay,
            follows: Follows::AnyPrefix,
            text: [&replay.snapshot(), b""],
            change: Some((hold.parts.len() - 1, Change { kept, bytes })),
        };
        let guard = Guard::raise(&hold, part.ordinal.as_ref(), &cover)?;
        replace_from(&active.file, kept, bytes).at(&part.path)?; // §16.4
        guard.lower(part, &active.file, outcome)
    }
}

fn text_from(part: &Locked, codec: Codec, from: u64) -> io::Result<Vec<u8>> {
    let source = Source::new(&part.file, part.stamp.length)?;
    let (mut members, mut text) = (Members::new(source, codec).starting_at(from), Vec::new());
    while let Some(member) = members.next()? {
        members.copy(&member, |bytes| text.extend(bytes))?;
    }
    Ok(text)
}
