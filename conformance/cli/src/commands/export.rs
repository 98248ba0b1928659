//! `wireproof export`

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::json;
use wireproof_report::FORMAT_VERSION;
use wireproof_report::text::counted;
use wireproof_runner::tsvz::starting_files;
use wireproof_vectors::codec::CodecCase;
use wireproof_vectors::schemas::{self, Root};
use wireproof_vectors::{Body, Case, Catalogue, Format};

use crate::corpus::CorpusArgs;
use crate::exit::{Exit, usage};
use crate::output::{self, write, write_json};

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
    for case in &cases {
        export_case(&args.dir.join(&case.id), case)?;
    }
    for &format in Format::ALL
        .iter()
        .filter(|&&format| cases.iter().any(|case| case.format == format))
    {
        write_json(
            &args.dir.join(format.name()).join("catalogue.json"),
            Catalogue::builtin(format),
        )?;
    }
    if cases.iter().any(|case| case.format == Format::Tdbin) {
        export_schemas(&args.dir.join("schemas"))?;
    }
    let entry = |case: &&Case| json!({"id": case.id, "format": case.format, "class": case.class, "level": case.level, "rules": case.rules});
    let index =
        json!({"format_version": FORMAT_VERSION, "cases": Vec::from_iter(cases.iter().map(entry))});
    write_json(&args.dir.join("index.json"), &index)?;
    output::print(&format!(
        "Wrote {} to {}\n",
        counted(cases.len(), "case"),
        args.dir.display()
    ))?;
    Ok(Exit::Success)
}

/// The published TDBIN schemas, and what a generator has to make of each.
fn export_schemas(folder: &Path) -> Result<()> {
    for (name, source) in schemas::all() {
        write(&folder.join(format!("{name}.td")), source)?;
    }
    let entry = |roots: &[Root]| {
        let Root { schema, layout, .. } = &roots[0];
        let names = Vec::from_iter(roots.iter().map(|root| &root.name));
        json!({"schema": schema, "file": format!("{schema}.td"), "layout": layout, "roots": names})
    };
    let builds = schemas::roots().chunk_by(|a, b| (&a.schema, a.layout) == (&b.schema, b.layout));
    let index =
        json!({"format_version": FORMAT_VERSION, "schemas": Vec::from_iter(builds.map(entry))});
    write_json(&folder.join("index.json"), &index)
}

fn export_case(folder: &Path, case: &Case) -> Result<()> {
    write(&folder.join("case.toml"), case.to_toml())?;
    write_json(&folder.join("case.json"), case)?;
    match &case.body {
        Body::Codec(codec) => export_codec(folder, codec),
        Body::Tsvz(scenario) => starting_files(scenario)
            .into_iter()
            .try_for_each(|(name, bytes)| write(&folder.join("files").join(name), bytes)),
    }
}

fn export_codec(folder: &Path, case: &CodecCase) -> Result<()> {
    for (index, member) in case.members().enumerate() {
        let name = if case.family.is_some() {
            format!("input-{index:04}.bin")
        } else {
            "input.bin".to_owned()
        };
        write(&folder.join(name), member.input)?;
    }
    if let Some(source) = &case.source {
        write(&folder.join("schema.td"), source)?;
    }
    for (name, content) in [
        ("value.json", case.value.as_ref()),
        ("output.bin", case.fixed_output()),
    ] {
        if let Some(content) = content {
            write(&folder.join(name), content.to_vec())?;
        }
    }
    Ok(())
}
