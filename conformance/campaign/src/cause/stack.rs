//! The stacks in a log. They hold addresses, which are looked up here, so no symbolizer is needed.

use std::cell::{LazyCell, RefCell};
use std::collections::{BTreeMap, HashMap};
use std::sync::LazyLock;

use addr2line::Loader;
use regex::Regex;

use super::sources::{Frame, Grain, Origin, Sources};
use crate::fuzzer::Fuzzer;

/// A frame as the sanitizer is to print it, and as `stacks.c` does.
pub const FRAME_FORMAT: &str = "    #%n (%m+%o)";

static FRAME: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^    #([0-9]+) \((.*)\+0x([0-9a-f]+)\)").expect("valid"));

/// Fewer samples than this are of an input that was not slow after all.
const FEWEST_SAMPLES: usize = 20;

/// Addresses in the target's binary, from the innermost.
#[derive(Default)]
pub struct Stack(pub Vec<u64>);

type Load<'a> = Box<dyn FnOnce() -> Option<Loader> + 'a>;

pub struct Symbols<'a> {
    pub fuzzer: &'a Fuzzer<'a>,
    pub sources: &'a Sources,
    loader: LazyCell<Option<Loader>, Load<'a>>,
    seen: RefCell<HashMap<u64, Vec<Frame>>>,
    names: RefCell<HashMap<Frame, String>>,
}

pub fn is_frame(line: &str) -> bool {
    FRAME.is_match(line)
}

impl<'a> Symbols<'a> {
    pub fn of(fuzzer: &'a Fuzzer<'a>) -> Self {
        Self {
            fuzzer,
            sources: &fuzzer.project.sources,
            loader: LazyCell::new(Box::new(|| Loader::new(&fuzzer.binary).ok())),
            seen: RefCell::default(),
            names: RefCell::default(),
        }
    }

    /// The address of a frame, unless it is in a shared library.
    fn address(&self, line: &str) -> Option<u64> {
        let frame = FRAME
            .captures(line)
            .filter(|frame| frame[2].rsplit('/').next() == Some(&self.fuzzer.name))?;
        u64::from_str_radix(&frame[3], 16).ok()
    }

    /// The first stack in `lines`.
    pub fn stack(&self, lines: &[&str]) -> Stack {
        let frames = lines
            .iter()
            .skip_while(|line| !is_frame(line))
            .take_while(|line| is_frame(line));
        Stack(frames.filter_map(|line| self.address(line)).collect())
    }

    /// The function at an address, after those that were inlined into it.
    fn look_up(&self, address: u64) -> Option<Vec<Frame>> {
        let loader = self.loader.as_ref()?;
        let address = address + loader.relative_address_base();
        let (mut found, mut frames) = (loader.find_frames(address).ok()?, Vec::new());
        while let Ok(Some(frame)) = found.next() {
            let function = frame
                .function
                .as_ref()
                .and_then(|name| name.demangle().ok());
            let location = frame.location.as_ref();
            let number = |number: Option<u32>| number.unwrap_or(0) as usize;
            frames.push(Frame {
                function: function.unwrap_or_default().into_owned(),
                file: location.and_then(|location| location.file).map(Into::into),
                position: location
                    .map(|location| (number(location.line), number(location.column)))
                    .unwrap_or_default(),
            });
        }
        // Line tables name only the functions that take part in inlining, and those without their path.
        if let Some(symbol) = loader.find_symbol(address) {
            let function = addr2line::demangle_auto(symbol.into(), None).into_owned();
            let outermost = frames.pop().unwrap_or_default();
            frames.push(Frame {
                function,
                ..outermost
            });
        }
        Some(frames)
    }

    fn all_frames(&self, addresses: &[u64]) -> Vec<Frame> {
        let mut seen = self.seen.borrow_mut();
        // The sanitizer repeats an address for each function that was inlined there.
        let distinct = addresses.chunk_by(u64::eq).map(|run| run[0]);
        distinct
            .flat_map(|address| {
                seen.entry(address)
                    .or_insert_with(|| self.look_up(address).unwrap_or_default())
                    .clone()
            })
            .collect()
    }

    /// Whether a panic's hook is running.
    pub fn shows_panic(&self, stack: &Stack) -> bool {
        self.all_frames(&stack.0).iter().any(is_panic)
    }

    /// The frames of the code under test, without those of a panic's hook.
    pub fn frames(&self, addresses: &[u64]) -> Vec<Frame> {
        let mut frames = self.all_frames(addresses);
        frames.drain(..frames.iter().rposition(is_panic).unwrap_or(0));
        frames.retain(|frame| self.sources.origin(frame) != Origin::Runtime);
        frames
    }

    /// `lines`, with the `most` innermost functions of each stack in place of its addresses.
    pub fn spell_out<'l>(&self, lines: impl Iterator<Item = &'l str>, most: usize) -> String {
        let (lines, mut out) = (Vec::from_iter(lines), Vec::new());
        for run in lines.chunk_by(|a, b| is_frame(a) && is_frame(b)) {
            match is_frame(run[0]) {
                true => out.extend(
                    self.frames(&self.stack(run).0)
                        .iter()
                        .take(most)
                        .map(|frame| self.line(frame)),
                ),
                false => out.push(run[0].to_owned()),
            }
        }
        out.join("\n")
    }

    pub fn function_name(&self, frame: &Frame) -> String {
        let mut names = self.names.borrow_mut();
        names
            .entry(frame.clone())
            .or_insert_with(|| self.sources.name(frame, Grain::Function))
            .clone()
    }

    fn line(&self, frame: &Frame) -> String {
        let (line, column) = frame.position;
        let place = frame.file.iter().map(|file| {
            format!(
                " at {}:{line}:{column}",
                file.strip_prefix(&self.sources.home)
                    .unwrap_or(file)
                    .display()
            )
        });
        format!(
            "    in {}{}",
            frame
                .function
                .replace("__libfuzzer_sys_run", "fuzz_target!"),
            String::from_iter(place)
        )
    }
}

fn is_panic(frame: &Frame) -> bool {
    frame.function.contains("panic_with_hook")
}

/// The stacks of one slow input, taken at many moments.
#[derive(Default)]
pub struct Samples {
    current: Stack,
    count: usize,
    functions: BTreeMap<String, Presence>,
}

struct Presence {
    /// One of its frames, and that frame's line for a log.
    example: (Frame, String),
    samples: usize,
    /// Its distances from the innermost frame, added up.
    depth: usize,
    is_recursive: bool,
}

/// A function that a slow input stays in.
pub struct Busy<'a> {
    pub name: &'a str,
    pub frame: &'a Frame,
    pub line: &'a str,
}

impl Samples {
    pub fn note(&mut self, line: &str, symbols: &Symbols<'_>) {
        if is_frame(line) {
            return self.current.0.extend(symbols.address(line));
        }
        let addresses = std::mem::take(&mut self.current).0;
        let frames = symbols.frames(&addresses);
        let names = Vec::from_iter(frames.iter().map(|frame| symbols.function_name(frame)));
        // A closure has the name of the function around it, and is no recursion.
        let is_repeated = |frame: &Frame, name: &String| {
            let all = frames.iter().zip(&names);
            let same = all.filter(|other| (&other.0.function, other.1) == (&frame.function, name));
            same.count() > 1
        };
        self.count += usize::from(!frames.is_empty());
        for (depth, (frame, name)) in frames.iter().zip(&names).enumerate() {
            if !names[..depth].contains(name) {
                let presence = self
                    .functions
                    .entry(name.clone())
                    .or_insert_with(|| Presence {
                        example: (frame.clone(), symbols.line(frame)),
                        samples: 0,
                        depth: 0,
                        is_recursive: false,
                    });
                presence.samples += 1;
                presence.depth += depth;
                presence.is_recursive |= is_repeated(frame, name);
            }
        }
    }

    /// The innermost function that is in `percent` of the samples, and then its caller.
    pub fn busy(&self, percent: usize) -> Vec<Busy<'_>> {
        let is_steady = |presence: &Presence| {
            self.count >= FEWEST_SAMPLES && presence.samples * 100 >= self.count * percent
        };
        let mut steady = Vec::from_iter(
            self.functions
                .iter()
                .filter(|(_, presence)| is_steady(presence)),
        );
        steady.sort_by_key(|(_, presence)| presence.depth * 1000 / presence.samples);
        // In a recursion any function can be the innermost, so the first by name stands for all.
        if steady
            .first()
            .is_some_and(|(_, presence)| presence.is_recursive)
        {
            steady = Vec::from_iter(
                steady
                    .into_iter()
                    .filter(|(_, presence)| presence.is_recursive)
                    .min_by_key(|(name, _)| *name),
            );
        }
        let busy = steady.into_iter().take(2);
        busy.map(
            |(
                name,
                Presence {
                    example: (frame, line),
                    ..
                },
            )| Busy { name, frame, line },
        )
        .collect()
    }
}
