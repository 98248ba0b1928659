//! `wireproof adapter`

mod jjson;
mod serve;
mod tdbin;

use anyhow::Result;
use wireproof_vectors::Format;

use crate::exit::{Exit, usage};

const EXAMPLES: &str = r#"Examples:
  echo '{"id":1,"op":"check","hex":"302e360a"}' | wireproof adapter jjson
  wireproof run jjson -- wireproof adapter jjson"#;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// tdbin, tsvz or jjson
    format: Format,
}

pub fn run(args: &Args) -> Result<Exit> {
    match args.format {
        Format::Tdbin => serve::serve(tdbin::Tdbin::default()),
        Format::Jjson => serve::serve(jjson::Jjson),
        format => Err(usage(format!("there is no adapter for {format}"))),
    }
}
