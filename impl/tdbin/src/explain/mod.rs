//! Prints a message word by word, with what each word means, and marks the faulty one.

mod notes;

use std::fmt::Write;

use crate::body::Body;
use crate::error::{Error, Position};
use crate::frame::{self, Frame};
use crate::{Codec, Limits, Wire, survey};
use notes::Notes;

/// Words shown on each side of a fault that lies beyond those shown anyway.
const CONTEXT: usize = 4;

/// An input laid out for a person.
#[derive(Clone, Debug)]
pub struct Explanation {
    /// The lines, each with its line break. The faulty word's starts with `>`.
    pub text: String,
    /// The first fault, which the text shows too.
    pub fault: Option<Error>,
}

/// Explains `input`, with a schema or without one.
///
/// At most `max_words` words are shown, and besides them those around a fault.
pub fn explain(
    limits: Limits,
    codec: Option<&Codec>,
    wire: Wire,
    input: &[u8],
    max_words: usize,
) -> Explanation {
    let mut page = Page {
        codec,
        limits,
        text: String::new(),
        words_left: max_words,
    };
    let outcome = match wire {
        Wire::Bare => page.body(input),
        Wire::Framed | Wire::Packed => page.frame(input, Frame::parse(input), "frame"),
        Wire::Stream | Wire::PackedStream => {
            frame::frames(input)
                .enumerate()
                .try_for_each(|(index, frame)| {
                    page.frame(input, frame, &format!("frame {index}"))
                        .map_err(|fault| fault.in_frame(index))
                })
        }
    };
    if let Err(fault) = &outcome {
        let verdict = if fault.code().is_own_limit() {
            "not judged"
        } else {
            "fault"
        };
        page.line(format_args!("{verdict}: {fault}"));
    }
    Explanation {
        text: page.text,
        fault: outcome.err(),
    }
}

struct Page<'a> {
    codec: Option<&'a Codec>,
    limits: Limits,
    text: String,
    words_left: usize,
}

impl Page<'_> {
    fn line(&mut self, line: impl std::fmt::Display) {
        writeln!(self.text, "{line}").expect("a string takes any text");
    }

    fn frame(
        &mut self,
        input: &[u8],
        frame: Result<Frame<'_>, Error>,
        title: &str,
    ) -> Result<(), Error> {
        let frame = frame.inspect_err(|fault| self.bytes_around(input, fault))?;
        let (start, had_room) = (self.text.len(), self.words_left > 0);
        let form = if frame.packed { "packed" } else { "not packed" };
        let hash = frame
            .hash
            .map_or("no hash".to_owned(), |hash| format!("hash {hash:016x}"));
        let Frame {
            offset, payload, ..
        } = frame;
        self.line(format_args!(
            "{title} at byte {offset}: {} body byte(s), {form}, {hash}",
            payload.len()
        ));
        let body = frame
            .body(self.limits.output_for(payload.len()))
            .inspect_err(|fault| self.bytes_around(input, fault));
        let shown = body.and_then(|body| self.body(&body));
        // A wrong hash is the first fault, but the words may show whose message this is.
        self.codec
            .map_or(Ok(()), |codec| frame.check_hash(codec.hash()))
            .and(shown)?;
        if !had_room {
            self.text.truncate(start);
            if !self.text.ends_with(MORE_FRAMES) {
                self.text.push_str(MORE_FRAMES);
            }
        }
        Ok(())
    }

    /// Shows the bytes of a frame that could not be opened, and points at the faulty one.
    fn bytes_around(&mut self, input: &[u8], fault: &Error) {
        let &Position::Byte(at) = fault.position() else {
            return;
        };
        let start = at.saturating_sub(12);
        let shown = &input[start..input.len().min(at + 12)];
        self.line(format_args!("> byte {start:<6} {}", spaced_hex(shown)));
        self.line(format_args!(
            "{:indent$}^^",
            "",
            indent = 14 + 3 * (at - start)
        ));
    }

    fn body(&mut self, bytes: &[u8]) -> Result<(), Error> {
        let types = self.codec.map(Codec::types);
        let outcome = match self.codec {
            Some(codec) => codec
                .verify(bytes)
                .and_then(|it| it.check(self.limits.memory_for(bytes.len()))),
            None => crate::verify_structure(bytes),
        };
        let fault = outcome
            .as_ref()
            .err()
            .filter(|it| !it.code().is_own_limit());
        let faulty = match fault.map(Error::position) {
            Some(&Position::Word(at)) => Some(at),
            _ => None,
        };
        let words = bytes.len().div_ceil(8);
        let head = words.min(self.words_left);
        self.words_left -= head;
        let around = faulty.map_or(0..0, |at| {
            at.saturating_sub(CONTEXT).max(head)..words.min(at + CONTEXT + 1)
        });
        let shown: Vec<usize> = (0..head).chain(around).collect();

        let whole = &bytes[..bytes.len() / 8 * 8];
        let mut notes = Notes::new(&shown);
        if let Ok(body) = Body::new(whole) {
            notes.root(body);
            // Its outcome is the one above, or one that a broken last word came before.
            _ = survey(types, whole, |object| notes.add(types, body, object));
        }
        let mut next = 0;
        for (&at, note) in shown.iter().zip(notes.finish()) {
            self.gap(at - next);
            let mark = if faulty == Some(at) { '>' } else { ' ' };
            let hex = spaced_hex(&bytes[at * 8..bytes.len().min(at * 8 + 8)]);
            self.line(format_args!("{mark}{at:>6}  {hex:23}  {note}"));
            next = at + 1;
        }
        self.gap(words - next);
        outcome
    }

    fn gap(&mut self, words: usize) {
        if words > 0 {
            self.line(format_args!("    ...  {words} word(s) not shown"));
        }
    }
}

const MORE_FRAMES: &str = "    ...  sound frames not shown\n";

fn spaced_hex(bytes: &[u8]) -> String {
    bytes
        .iter()
        .map(|byte| hex::encode([*byte]))
        .collect::<Vec<_>>()
        .join(" ")
}
