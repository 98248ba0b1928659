//! `wireproof completions`

use anyhow::Result;
use clap::CommandFactory;

use crate::exit::Exit;
use crate::{Cli, output};

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  wireproof completions bash > ~/.local/share/bash-completion/completions/wireproof"
)]
pub struct Args {
    /// The shell
    shell: clap_complete::Shell,
}

pub fn run(args: &Args) -> Result<Exit> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "wireproof", &mut script);
    output::print(&String::from_utf8(script)?)?;
    Ok(Exit::Success)
}
