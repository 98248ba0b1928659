//! A conformance and fuzzing harness for TDBIN, TSVZ and jalapenojson.

mod baseline;
mod commands;
mod corpus;
mod documents;
mod exit;
mod last_failed;
mod options;
mod output;
mod outputs;
mod reports;
mod subject;
mod suites;
mod version;

use std::process::ExitCode;

use clap::error::{ContextKind, ContextValue, ErrorKind};
use clap::{CommandFactory, FromArgMatches, Parser};
use wireproof_core::Suite;

const AFTER_HELP: &str = "\
Examples:
  wireproof run                                 Run the corpus against the references
  wireproof run tsvz -- tsvz                    Judge a TSVZ command-line tool
  wireproof run jjson -- python3 adapter.py     Judge a library through its adapter

Exit status: 0 all is well; 1 failures or findings; 2 wrong usage; 3 nothing could be judged.";

/// Tells whether an implementation of TDBIN, TSVZ or jalapenojson is right, and if not, which rule it
/// breaks and on which bytes.
#[derive(Parser)]
#[command(name = "wireproof", version, after_help = AFTER_HELP)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

/// The whole command line, for the built-in formats and those of `more_suites`.
pub fn main(more_suites: &[&'static dyn Suite]) -> ExitCode {
    // This tool's specification fixes how its arguments are parsed, so clap must not see them.
    let mut args = std::env::args_os().skip(1);
    if args.next().is_some_and(|command| command == "tsvz") {
        return wireproof_tsvz::cli::main(args.collect()).into();
    }
    suites::add(more_suites);
    let parse = |matches| {
        Ok((
            Cli::from_arg_matches(&matches)?,
            outputs::Paths::of(&matches),
        ))
    };
    exit::conclude(match Cli::command().try_get_matches().and_then(parse) {
        Ok((cli, paths)) => paths.guard(|| cli.command.run()),
        // The catalogues are parsed only when their versions are asked for.
        Err(error) if error.kind() == ErrorKind::DisplayVersion => version::print(),
        Err(error) => with_advice(error).exit(),
    })
}

/// A stray word after a command that judges a subject is most likely the subject.
fn with_advice(mut error: clap::Error) -> clap::Error {
    let text = |kind| error.get(kind).map(ToString::to_string).unwrap_or_default();
    let word = text(ContextKind::InvalidArg);
    if error.kind() == ErrorKind::UnknownArgument
        && !word.starts_with('-')
        && text(ContextKind::Usage).contains("[-- <COMMAND>")
    {
        let tip = format!("put `--` before your command: -- {word} ...");
        error.insert(
            ContextKind::Suggested,
            ContextValue::StyledStrs(vec![tip.into()]),
        );
    }
    error
}
