//! `wireproof adapter`

mod jjson;
mod serve;
mod tdbin;
mod tsvz;

use anyhow::Result;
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
    match args.format {
        Format::Tsvz => serve::serve(tsvz::Tsvz::new(args.draft)),
        _ if args.draft.is_some() => Err(usage("only TSVZ has drafts")),
        Format::Tdbin => serve::serve(tdbin::Tdbin::default()),
        Format::Jjson => serve::serve(jjson::Jjson),
    }
}
