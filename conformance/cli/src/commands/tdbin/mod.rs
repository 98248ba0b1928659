//! `wireproof tdbin`

mod messages;
mod options;
mod schemas;

use anyhow::Result;

use super::tool;
use crate::exit::Exit;

const EXAMPLES: &str = r#"Examples:
  echo '{"id": 7, "name": "Ada"}' | wireproof tdbin encode -s user.td -o user.tdb
  wireproof tdbin decode -s user.td user.tdb
  wireproof tdbin verify -s user.td *.tdb
  wireproof tdbin explain user.tdb
  wireproof tdbin layout user.td --freeze user.manifest
  wireproof tdbin compat user.manifest user.td"#;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(subcommand)]
    tool: Tool,
}

#[derive(clap::Subcommand)]
enum Tool {
    /// Write a message from JSON
    Encode(messages::Encode),
    /// Print a message as JSON
    Decode(messages::Decode),
    /// Check messages, against a schema or only for their structure
    Verify(messages::Verify),
    /// Print a message word by word with what each word means, and mark the faulty one
    Explain(messages::Explain),
    /// Print where each field lies and the layout hash, or freeze the manifest
    Layout(schemas::Show),
    /// Class each change between two releases of a schema as compatible or breaking
    Compat(schemas::Compat),
}

pub fn run(args: &Args) -> Result<Exit> {
    tool::conclude::<wireproof_tdbin::Error>(match &args.tool {
        Tool::Encode(command) => command.run(),
        Tool::Decode(command) => command.run(),
        Tool::Verify(command) => command.run(),
        Tool::Explain(command) => command.run(),
        Tool::Layout(command) => command.run(),
        Tool::Compat(command) => command.run(),
    })
}
