//! `wireproof adapter`

use std::io::{ErrorKind, stdin, stdout};

use anyhow::{Context, Result};
use wireproof_vectors::{Draft, Format};

use crate::exit::{Exit, usage};

const EXAMPLES: &str = r#"Examples:
  echo '{"id":1,"op":"check","hex":"302e360a"}' | wireproof adapter jjson
  wireproof run jjson -- wireproof adapter jjson"#;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// tdbin, tsvz or jjson
    format: Format,
    /// The TSVZ draft to follow: original or revised [default: original]
    #[arg(long)]
    draft: Option<Draft>,
}

pub fn run(args: &Args) -> Result<Exit> {
    if args.draft.is_some() && args.format != Format::Tsvz {
        return Err(usage("only TSVZ has drafts"));
    }
    match wireproof_adapters::serve(args.format, args.draft, stdin().lock(), stdout().lock()) {
        // The other side may leave once it has the answers that it wants.
        Err(error) if error.kind() == ErrorKind::BrokenPipe => {}
        served => served.context("cannot go on answering")?,
    }
    Ok(Exit::Success)
}
