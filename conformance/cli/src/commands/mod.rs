//! The commands, one module each.

mod adapter;
mod campaign;
mod compare;
mod completions;
mod export;
mod fuzz;
mod init;
mod jjson;
mod list;
mod run;
mod show;
mod stress;
mod tdbin;
mod tool;
mod trace;

use anyhow::Result;

use crate::exit::Exit;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Write a starter adapter for your library
    Init(init::Args),
    /// Run the corpus against an implementation
    Run(Box<run::Args>),
    /// Show where each rule is enforced, tested and fuzzed
    Trace(Box<trace::Args>),
    /// Give generated cases to an implementation, and shrink those that it gets wrong
    Fuzz(Box<fuzz::Args>),
    /// Race writers on a TSVZ store and kill the tool at random, to see that nothing is lost
    Stress(Box<stress::Args>),
    /// Run a coverage-guided campaign over a cargo-fuzz folder
    Campaign(Box<campaign::Args>),
    /// Put several runs side by side, rule by rule
    Compare(compare::Args),
    /// List cases, or rules
    List(list::Args),
    /// Show a case, a rule or an open point
    Show(show::Args),
    /// Write the corpus as plain files
    Export(export::Args),
    /// Serve a reference implementation over the adapter protocol
    Adapter(adapter::Args),
    /// Read and write TSVZ stores; `wireproof tsvz --help` lists the operations
    Tsvz,
    /// Encode, decode, verify and explain TDBIN messages, and check schema changes
    Tdbin(Box<tdbin::Args>),
    /// Check, convert and query jalapenojson documents
    Jjson(jjson::Args),
    /// Print a completion script for a shell
    Completions(completions::Args),
}

impl Command {
    pub fn run(self) -> Result<Exit> {
        match self {
            Self::Init(args) => init::run(&args),
            Self::Run(args) => run::run(&args),
            Self::Trace(args) => trace::run(&args),
            Self::Fuzz(args) => fuzz::run(&args),
            Self::Stress(args) => stress::run(&args),
            Self::Campaign(args) => campaign::run(&args),
            Self::Compare(args) => compare::run(&args),
            Self::List(args) => list::run(&args),
            Self::Show(args) => show::run(&args),
            Self::Export(args) => export::run(&args),
            Self::Adapter(args) => adapter::run(&args),
            Self::Tsvz => Err(crate::exit::usage("tsvz has to be the first argument")),
            Self::Tdbin(args) => tdbin::run(&args),
            Self::Jjson(args) => jjson::run(&args),
            Self::Completions(args) => completions::run(&args),
        }
    }
}
