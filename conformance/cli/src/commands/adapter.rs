//! `wireproof adapter`

use std::io::{ErrorKind, stdin, stdout};

use anyhow::{Context, Result};
use wireproof_vectors::{Draft, Format};

use crate::exit::Exit;
use crate::subject::check_draft;
use crate::suites;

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
    check_draft(args.format, args.draft)?;
    let reference = suites::of(args.format).reference(args.draft);
    match reference.serve(args.format, stdin().lock(), stdout().lock()) {
        // The other side may leave once it has the answers that it wants.
        Err(error) if error.kind() == ErrorKind::BrokenPipe => {}
        served => served.context("cannot go on answering")?,
    }
    Ok(Exit::Success)
}
