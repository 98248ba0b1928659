//! Parses a command line. The grammar is the format's own, down to which words are options.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use crate::error::usage;
use crate::name::format_of;
use crate::operation::{SYNOPSES, misuse};
use crate::{Draft, Error, Level, Options, Variant};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Format {
    Records,
    Table,
}

pub(super) enum Command {
    Help,
    Version,
    Run {
        name: String,
        store: PathBuf,
        arguments: Vec<String>,
    },
}

pub(super) struct Settings {
    pub options: Options,
    pub format: Option<Format>,
    /// The least important diagnostics that are shown.
    pub verbosity: Level,
    /// Whether an option rules out a handler.
    pub direct: bool,
    /// The variant of bulk input and whether it is strict, if that is not as in the store.
    pub input: Option<(Variant, bool)>,
}

pub(super) fn parse(arguments: Vec<OsString>) -> Result<(Command, Settings), Error> {
    let mut settings = Settings {
        options: Options::default(),
        format: None,
        verbosity: Level::Warning,
        direct: false,
        input: None,
    };
    let mut positional = Vec::new();
    let mut arguments = arguments.into_iter();
    while let Some(argument) = arguments.next() {
        match argument.as_encoded_bytes() {
            b"--" => positional.extend(arguments.by_ref()), // §20.1.2
            [b'-', b'0'..=b'9' | b'.', ..] | b"-" => positional.push(argument),
            [b'-', ..] => {
                if let Some(command) = settings.take_option(&text(argument)?, &mut arguments)? {
                    return Ok((command, settings));
                }
            }
            _ => positional.push(argument),
        }
    }
    Ok((command(positional)?, settings))
}

fn command(positional: Vec<OsString>) -> Result<Command, Error> {
    let is_operation = |word: &OsString| SYNOPSES.iter().any(|(name, _)| word == name);
    let mut words = positional.into_iter();
    let first = words
        .next()
        .ok_or_else(|| usage("an operation and a store are needed; see --help"))?;
    let (name, store) = if is_operation(&first) {
        let missing = || usage(format!("{} needs a store", first.display())); // §20.1.1
        let store = words.next().ok_or_else(missing)?;
        (first, store)
    } else if first.to_string_lossy().contains(['.', '/']) {
        (words.next().unwrap_or("read".into()), first) // §20.1.5
    } else {
        // No store has such a name.
        return Err(misuse(&first.to_string_lossy()));
    };
    Ok(Command::Run {
        name: text(name)?,
        store: store.into(),
        arguments: words.map(text).collect::<Result<_, _>>()?,
    })
}

fn text(argument: OsString) -> Result<String, Error> {
    argument
        .into_string()
        .map_err(|argument| usage(format!("the argument {argument:?} is not UTF-8"))) // §4.1
}

impl Settings {
    /// Applies one word that begins with `-`. Asking for help or the version ends the parse.
    fn take_option(
        &mut self,
        word: &str,
        rest: &mut dyn Iterator<Item = OsString>,
    ) -> Result<Option<Command>, Error> {
        if word.starts_with("--") {
            let (name, mut attached) = word
                .split_once('=') // §20.7.1
                .map_or((word, None), |(name, value)| (name, Some(value)));
            let command = self.apply(name, &mut attached, rest)?;
            return if attached.is_some() {
                Err(usage(format!("{name} takes no value")))
            } else {
                Ok(command)
            };
        }
        // Short options may be bundled, and the last may have its value attached.
        for (at, letter) in word.char_indices().skip(1) {
            let mut attached =
                Some(&word[at + letter.len_utf8()..]).filter(|tail| !tail.is_empty());
            let command = self.apply(&format!("-{letter}"), &mut attached, rest)?;
            if attached.is_none() {
                return Ok(command);
            }
            // `-hello` is a value that lacks its `--`, and must not pass for a request for help.
            if command.is_some() {
                break;
            }
        }
        Err(unknown_option(word))
    }

    /// An option with a value takes `attached`, or else the next argument.
    fn apply(
        &mut self,
        name: &str,
        attached: &mut Option<&str>,
        rest: &mut dyn Iterator<Item = OsString>,
    ) -> Result<Option<Command>, Error> {
        let mut value = |expected: &str| {
            let value = match attached.take() {
                Some(value) => value.to_owned(),
                None => text(
                    rest.next()
                        .ok_or_else(|| usage(format!("{name} needs {expected}")))?,
                )?,
            };
            let invalid = usage(format!("{name} takes {expected}, not {value:?}"));
            Ok::<_, Error>((value, invalid))
        };
        match name {
            "-h" | "--help" => return Ok(Some(Command::Help)), // §20.7.1
            "-V" | "--version" => return Ok(Some(Command::Version)),
            "-q" | "--quiet" => self.verbosity = Level::Error,
            "-v" | "--verbose" => self.verbosity = Level::Info,
            "--format" => {
                self.format = Some(match value("table or records")? {
                    (format, _) if format == "table" => Format::Table,
                    (format, _) if format == "records" => Format::Records,
                    (_, invalid) => return Err(invalid),
                });
            }
            "-d" | "--delimiter" => {
                let (name, invalid) = value("one character, tab, comma, pipe or null")?;
                self.options.delimiter = Some(delimiter(&name).ok_or(invalid)?);
            }
            _ => self.apply_extension(name, value)?,
        }
        Ok(None)
    }

    /// `value` gives the option's value, and the error to raise if that is not what was expected.
    fn apply_extension(
        &mut self,
        name: &str,
        mut value: impl FnMut(&str) -> Result<(String, Error), Error>,
    ) -> Result<(), Error> {
        match name {
            "--x-draft" => {
                let (name, invalid) = value("original or revised")?; // §20.7.2
                self.options.draft = Draft::from_name(&name).ok_or(invalid)?;
            }
            "--x-lock-wait" => {
                let (seconds, invalid) = value("a number of seconds")?;
                let wait = seconds
                    .parse()
                    .ok()
                    .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
                (self.options.lock_wait, self.direct) = (Some(wait.ok_or(invalid)?), true); // §20.8.2
            }
            "--x-from" => {
                let (extension, invalid) = value("an extension such as tsvz or csv")?;
                self.input = Some(format_of(extension.trim_start_matches('.')).ok_or(invalid)?);
            }
            "--x-force" => (self.options.force, self.direct) = (true, true),
            "--x-direct" => self.direct = true,
            _ => return Err(unknown_option(name)),
        }
        Ok(())
    }
}

fn unknown_option(name: &str) -> Error {
    // §20.7.3
    usage(format!(
        "unknown option {name:?}; put -- before a value that begins with -"
    ))
}

fn delimiter(name: &str) -> Option<char> {
    match name {
        "tab" => Some('\t'),
        "comma" => Some(','),
        "pipe" => Some('|'),
        "null" => Some('\0'),
        _ => name.parse().ok(),
    }
}
