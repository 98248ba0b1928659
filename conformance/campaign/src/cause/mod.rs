//! Naming the cause of a failure, so that two faults differ and neither changes with an edit elsewhere.
//!
//! A name is a digest of source text: the statement or the function, and the items around it. Line
//! numbers shift, symbols vary with the compiler, and messages hold pieces of the input.

mod former;
mod sources;
mod stack;
mod statement;

use std::sync::LazyLock;

use regex::Regex;

use crate::job::Ended;
use crate::status::is_status;
use sources::{Frame, Grain};
pub use sources::{Origin, Sources};
pub use stack::{FRAME_FORMAT, Samples, Symbols};
use stack::{Stack, is_frame};

static PANIC: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^thread '.*'(?: \(([0-9]+)\))? panicked at (.+):([0-9]+):([0-9]+):$")
        .expect("valid")
});

/// A stack with this many frames was cut off before its root.
const DEEP: usize = 240;
const SHOWN_FRAMES: usize = 6;
const MOST_MESSAGE_LINES: usize = 100;

/// A slow input is named after the function that holds this share of its samples, in percent.
const STEADY: usize = 95;
/// A function near that share can fall on either side, so a baseline may list these names as well.
const NEARLY_STEADY: [usize; 2] = [85, 100];

#[derive(Clone, Debug, Default)]
pub struct Cause {
    /// `panic`, `timeout`, `memory`, `leak`, `sanitizer` or `crash`.
    pub kind: &'static str,
    /// Which one of that kind, in lower-case letters, digits and hyphens.
    pub name: String,
    /// The names that another run might give it.
    pub variants: Vec<String>,
    /// `KIND/CAUSE` in a baseline of version 0.1.
    pub former: String,
    /// Whether time or memory ran out at a moment that says nothing, so that only samples can place it.
    pub is_slow: bool,
    /// The part of the log that tells of it.
    pub log: String,
}

impl Cause {
    pub fn of(ended: &Ended, symbols: &Symbols<'_>) -> Self {
        let lines: Vec<&str> = ended.log.lines().collect();
        // The target cannot know the number of its process, so no text of its own passes for a report.
        let mark = format!("=={}==", ended.process);
        let heading = |line: &str| {
            Some(
                line.split_once(&mark)?
                    .1
                    .trim_start()
                    .strip_prefix("ERROR: ")?
                    .to_owned(),
            )
        };
        let (said, report) = lines.split_at(
            lines
                .iter()
                .position(|line| heading(line).is_some())
                .unwrap_or(lines.len()),
        );
        let heading = report
            .first()
            .and_then(|line| heading(line))
            .unwrap_or_default();
        let said = &said[said
            .iter()
            .rposition(|line| is_status(line))
            .map_or(0, |status| status + 1)..];
        let report = &report[..report
            .iter()
            .position(|line| line.starts_with("SUMMARY: "))
            .map_or(report.len(), |summary| summary + 1)];

        let mut cause = match Self::panic(said, report, &heading, ended.process, symbols) {
            Some(panic) => panic,
            None => Self::reported(said, report, &heading, symbols),
        };
        if cause.log.is_empty() {
            cause.log = format!(
                "{}\nThe target {}.",
                ended.tail(),
                ended.failure.as_deref().unwrap_or("ended")
            );
        }
        let project = symbols.fuzzer.project;
        Self {
            former: former::name(&ended.log, &[&project.absolute, &project.home]),
            ..cause
        }
    }

    fn panic(
        said: &[&str],
        report: &[&str],
        heading: &str,
        process: u32,
        symbols: &Symbols<'_>,
    ) -> Option<Self> {
        // A panic that the target caught is not why it timed out or ran out of memory.
        if !(heading.is_empty() || heading.contains("deadly signal") || heading.contains(": ABRT"))
        {
            return None;
        }
        let headers = said
            .iter()
            .enumerate()
            .filter_map(|(index, line)| Some((index, PANIC.captures(line)?)));
        // The main thread has the number of the process, which no message can quote.
        let is_main = |header: &regex::Captures<'_>| {
            header
                .get(1)
                .is_some_and(|thread| thread.as_str() == process.to_string())
        };
        let (index, header) = headers.max_by_key(|(_, header)| is_main(header))?;
        let number = |group: usize| header[group].parse().unwrap_or(0);
        let place = Frame {
            function: String::new(),
            file: Some(header[2].into()),
            position: (number(3), number(4)),
        };

        let (stack, sources) = (symbols.stack(report), symbols.sources);
        let frames = symbols.frames(&stack.0);
        if !frames.is_empty() && !symbols.shows_panic(&stack) {
            return None;
        }
        let origin = sources.origin(&place);
        let mut parts = Vec::new();
        if origin != Origin::Runtime {
            parts.push((sources.name(&place, Grain::Word), &place));
        }
        // Any number of faults can end on one line of a library.
        if origin != Origin::Own {
            let callers = innermost(&frames, sources).into_iter().skip(parts.len());
            parts.extend(callers.map(|frame| (sources.name(frame, Grain::Statement), frame)));
        }
        if parts.is_empty() {
            parts.push((sources.name(&place, Grain::Word), &place));
        }
        // In `a[0] + 1`, the index and the sum fail at the same column.
        let message = said.get(index + 1).copied().unwrap_or_default();
        if message.starts_with("attempt to ")
            && (message.ends_with(" with overflow") || message.ends_with(" zero"))
        {
            parts[0].0 += message;
        }

        let message = said[index..]
            .iter()
            .filter(|line| !line.starts_with("note: run with"))
            .take(MOST_MESSAGE_LINES);
        let stack = report
            .iter()
            .filter(|line| origin != Origin::Own && is_frame(line));
        Some(Self {
            kind: "panic",
            name: named("", &parts),
            log: symbols.spell_out(message.chain(stack).copied(), SHOWN_FRAMES),
            ..Self::default()
        })
    }

    /// A failure that libFuzzer or the sanitizer reported.
    fn reported(said: &[&str], report: &[&str], heading: &str, symbols: &Symbols<'_>) -> Self {
        let (stack, sources) = (symbols.stack(report), symbols.sources);
        let sanitized = report
            .last()
            .and_then(|line| line.strip_prefix("SUMMARY: AddressSanitizer: "));
        let sanitized = sanitized.and_then(|summary| summary.split(' ').next());
        let refusal = said
            .iter()
            .rev()
            .take(2)
            .find(|line| line.starts_with("memory allocation of "));
        let is_memory = ["out-of-memory", "out of memory", "allocation size"]
            .iter()
            .any(|words| heading.contains(words));
        let (kind, error) = match sanitized {
            _ if heading.starts_with("libFuzzer: timeout") => ("timeout", ""),
            _ if is_memory || refusal.is_some() => ("memory", ""),
            _ if heading.starts_with("LeakSanitizer") => ("leak", ""),
            Some(error) => ("sanitizer", error),
            None if symbols.shows_panic(&stack) => ("panic", ""),
            None if heading.contains("deadly signal") && stack.0.len() >= DEEP => {
                ("crash", "stack-overflow")
            }
            None => (
                "crash",
                heading.strip_prefix("libFuzzer: ").unwrap_or("unknown"),
            ),
        };
        let is_slow = kind == "timeout" || heading.contains("out-of-memory (used");

        let frames = symbols.frames(&stack.0);
        let cycle;
        let (blamed, grain) = match kind {
            _ if is_slow => (Vec::new(), Grain::Function),
            _ if error == "stack-overflow" => {
                cycle = recursion(&stack, symbols);
                (
                    Vec::from_iter(cycle.iter().chain(&frames).take(1)),
                    Grain::Function,
                )
            }
            // One function often allocates for many callers, and the fault is theirs.
            "leak" | "memory" => (frames.iter().take(2).collect(), Grain::Statement),
            _ => (innermost(&frames, sources), Grain::Statement),
        };
        let parts = Vec::from_iter(
            blamed
                .into_iter()
                .map(|frame| (sources.name(frame, grain), frame)),
        );
        let told = report
            .iter()
            .filter(|line| !(line.trim().is_empty() || (is_slow && is_frame(line))));
        Self {
            kind,
            name: named(error, &parts),
            is_slow,
            log: symbols.spell_out(refusal.into_iter().chain(told).copied(), SHOWN_FRAMES),
            ..Self::default()
        }
    }

    /// Names a slow input after the function that it stays in, and that function's caller.
    pub fn place(&mut self, samples: &Samples) {
        let name = |percent| {
            let busy = samples.busy(percent);
            named(
                "",
                &Vec::from_iter(busy.iter().map(|busy| (busy.name.to_owned(), busy.frame))),
            )
        };
        (self.name, self.variants) = (name(STEADY), NEARLY_STEADY.map(name).into());
        self.variants.retain(|variant| *variant != named("", &[]));
        for busy in samples.busy(STEADY) {
            self.log += &format!("\n{}", busy.line);
        }
    }

    pub fn is(&self, other: &Self) -> bool {
        self.kind == other.kind
            && (self.name == other.name
                || self.variants.contains(&other.name)
                || other.variants.contains(&self.name))
    }
}

/// The innermost frame and, if that is a dependency's, the frame of the project that led there.
fn innermost<'a>(frames: &'a [Frame], sources: &Sources) -> Vec<&'a Frame> {
    let own = frames
        .iter()
        .find(|frame| sources.origin(frame) == Origin::Own);
    let mut blamed = Vec::from_iter(frames.first().into_iter().chain(own));
    blamed.dedup();
    blamed
}

/// A recursion runs out of stack in any function that it calls, so the first by name of those far
/// from the top stands for it.
fn recursion(stack: &Stack, symbols: &Symbols<'_>) -> Option<Frame> {
    let cycle = stack.0.get(DEEP / 2..DEEP)?;
    symbols
        .frames(cycle)
        .into_iter()
        .min_by_key(|frame| symbols.function_name(frame))
}

/// The error, the file of the first part, and a digest of all parts.
fn named(error: &str, parts: &[(String, &Frame)]) -> String {
    let Some((_, frame)) = parts.first() else {
        return slug(&format!("{error} unplaced"));
    };
    let stem = frame
        .file
        .as_ref()
        .and_then(|file| file.file_stem()?.to_str());
    let word = stem
        .or(frame.function.rsplit("::").next())
        .unwrap_or_default();
    let identity = String::from_iter(parts.iter().map(|(name, _)| format!("{name}\n")));
    format!(
        "{}-{:08x}",
        slug(&format!("{error} {word}")),
        crc32fast::hash(identity.as_bytes())
    )
}

fn slug(text: &str) -> String {
    let words = text
        .split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty());
    format!(
        "{:.48}",
        Vec::from_iter(words).join("-").to_ascii_lowercase()
    )
}
