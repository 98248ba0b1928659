//! The commands that look at schemas alone.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use wireproof_tdbin::layout::Types;
use wireproof_tdbin::{Layout, compat, manifest};

use super::options::{Root, layout_parser};
use crate::commands::tool::{self, STANDARD, name};
use crate::exit::{Exit, usage};
use crate::output;

#[derive(clap::Args)]
pub struct Show {
    /// The `.td` file; `-` is standard input
    schema: PathBuf,
    #[command(flatten)]
    root: Root,
    /// Write the manifest here, to keep its hash through compatible releases; `-` prints it alone
    #[arg(long, value_name = "FILE")]
    freeze: Option<PathBuf>,
}

impl Show {
    pub fn run(&self) -> Result<Exit> {
        let codec = self.root.open(&self.schema)?;
        let summary = format!(
            "layout {}, hash {:016x}\n",
            self.root.layout.number(),
            codec.hash()
        );
        match &self.freeze {
            None => output::print(&format!("{}\n{summary}", codec.types()))?,
            Some(file) if file == Path::new(STANDARD) => output::print(&(codec.manifest() + "\n"))?,
            Some(file) => {
                let text = codec.manifest();
                if file.exists() && manifest::in_our_syntax(&tool::read(file)?) != Some(&text) {
                    let advice =
                        "a frozen manifest never changes, so give a new major its own file";
                    return Err(usage(format!(
                        "{} exists and differs: {advice}",
                        name(file)
                    )));
                }
                output::write(file, text + "\n")?;
                output::print(&summary)?;
            }
        }
        Ok(Exit::Success)
    }
}

#[derive(clap::Args)]
pub struct Compat {
    /// The earlier release: a `.td` file, or a manifest from `layout --freeze`
    old: PathBuf,
    /// The later release, in either form
    new: PathBuf,
    #[command(flatten)]
    root: Root,
    /// The type of the message in OLD, if it was another
    #[arg(long, value_name = "TYPE")]
    old_root: Option<String>,
    /// The layout of OLD, if it was another
    #[arg(long, value_name = "LAYOUT", value_parser = layout_parser())]
    old_layout: Option<Layout>,
}

impl Compat {
    pub fn run(&self) -> Result<Exit> {
        let old_root = Root {
            root: self.old_root.clone().or_else(|| self.root.root.clone()),
            layout: self.old_layout.unwrap_or(self.root.layout),
        };
        let ((old, old_is_frozen), (new, new_is_frozen)) = (
            release(&self.old, &old_root)?,
            release(&self.new, &self.root)?,
        );
        let changes = compat::compare(&old, &new);
        let mut text = String::new();
        changes
            .iter()
            .try_for_each(|change| writeln!(text, "{change}"))?;
        let breaking = changes.iter().filter(|change| change.breaking).count();
        match breaking {
            0 if manifest::render(&old) == manifest::render(&new) => {
                writeln!(text, "Compatible: the layout and its hash are the same.")
            }
            0 => writeln!(
                text,
                "Compatible. Keep the earlier hash: give its frozen manifest as --manifest."
            ),
            _ => writeln!(
                text,
                "Breaking: {breaking} change(s) need a new major and a new hash."
            ),
        }?;
        if breaking == 0 && (old_is_frozen || new_is_frozen) {
            text += "A manifest has no names: to see two fields of one type swap, compare the `.td` files.\n";
        }
        output::print(&text)?;
        Ok(if breaking == 0 {
            Exit::Success
        } else {
            Exit::Findings
        })
    }
}

/// The types in a file, and whether it is a manifest.
fn release(file: &Path, root: &Root) -> Result<(Types, bool)> {
    let content = tool::read(file)?;
    match manifest::in_our_syntax(&content) {
        Some(text) => Ok((manifest::parse(text).with_context(|| name(file))?, true)),
        None => Ok((root.codec(file, &content)?.types().clone(), false)),
    }
}
