//! `wireproof export`

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::json;
use wireproof_core::sweep::{Reach, plain_cases};
use wireproof_report::FORMAT_VERSION;
use wireproof_report::text::counted;
use wireproof_vectors::{Catalogue, Format};

use crate::corpus::CorpusArgs;
use crate::exit::{Exit, usage};
use crate::output::{self, write, write_json};
use crate::suites;

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  wireproof export corpus\n  wireproof export --format tdbin tests/tdbin-corpus"
)]
pub struct Args {
    /// A new or empty folder
    dir: PathBuf,
    /// tdbin, tsvz or jjson [default: all three]
    #[arg(long)]
    format: Option<Format>,
    #[command(flatten)]
    corpus: CorpusArgs,
}

pub fn run(args: &Args) -> Result<Exit> {
    // Other commands take the format in this place.
    if let (None, Ok(format)) = (args.format, args.dir.to_string_lossy().parse::<Format>()) {
        return Err(usage(format!(
            "for one format, write `--format {format} DIR`; for a folder of this name, write ./{}",
            args.dir.display()
        )));
    }
    // Writing over an older export would leave its withdrawn cases in place.
    if args
        .dir
        .read_dir()
        .is_ok_and(|mut entries| entries.next().is_some())
    {
        return Err(usage(format!(
            "{} is not empty; remove it or name another folder",
            args.dir.display()
        )));
    }
    let all = args.corpus.load(args.format)?;
    let cases = args.corpus.select(&all)?;
    let mut index = Vec::new();
    for case in cases
        .iter()
        .flat_map(|case| plain_cases(case, Reach::Usual))
    {
        let folder = args.dir.join(&case.id);
        write(&folder.join("case.toml"), case.to_toml())?;
        write_json(&folder.join("case.json"), &case)?;
        write_all(&folder, suites::of(case.format).files_of(&case))?;
        index.push(json!({"id": case.id, "format": case.format, "class": case.class, "level": case.level, "rules": case.rules}));
    }
    for &format in Format::all()
        .iter()
        .filter(|&&format| cases.iter().any(|case| case.format == format))
    {
        write_json(
            &args.dir.join(format.name()).join("catalogue.json"),
            Catalogue::builtin(format),
        )?;
        write_all(&args.dir, suites::of(format).shared_files())?;
    }
    let written = counted(index.len(), "case");
    let index = json!({"format_version": FORMAT_VERSION, "cases": index});
    write_json(&args.dir.join("index.json"), &index)?;
    output::print(&format!("Wrote {written} to {}\n", args.dir.display()))?;
    Ok(Exit::Success)
}

fn write_all(folder: &Path, files: Vec<(String, Vec<u8>)>) -> Result<()> {
    let mut files = files.into_iter();
    files.try_for_each(|(name, bytes)| write(&folder.join(name), bytes))
}
