//! `wireproof init`

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use wireproof_core::Starter;
use wireproof_report::visible;
use wireproof_vectors::Format;

use crate::exit::{Exit, usage};
use crate::{output, suites};

#[derive(Clone, Copy, clap::ValueEnum)]
enum Language {
    /// Writes adapter.py
    #[value(alias = "py")]
    Python,
    /// Writes adapter.mjs
    #[value(alias = "js", alias = "javascript")]
    Node,
    /// Writes a package in adapter/
    Rust,
    /// Writes main.c and wireproof.h in adapter/
    C,
    /// Writes a module in adapter/
    #[value(alias = "golang")]
    Go,
}

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  wireproof init --lang python jjson\n  wireproof init --lang rust tdbin tests"
)]
pub struct Args {
    /// The language of your library
    #[arg(long, ignore_case = true)]
    lang: Language,
    /// tdbin, tsvz or jjson
    format: Format,
    /// The folder to write into [default: the current one]
    dir: Option<PathBuf>,
}

/// Each file's name and template.
type Templates = &'static [(&'static str, &'static str)];

impl Language {
    /// The first holds the marked place.
    fn files(self) -> Templates {
        match self {
            Self::Python => &[("adapter.py", include_str!("../../templates/adapter.py"))],
            Self::Node => &[("adapter.mjs", include_str!("../../templates/adapter.mjs"))],
            Self::Rust => &[
                (
                    "adapter/src/main.rs",
                    include_str!("../../templates/rust/main.rs"),
                ),
                // Under its real name, cargo would leave the folder out of this package.
                (
                    "adapter/Cargo.toml",
                    include_str!("../../templates/rust/manifest.toml"),
                ),
            ],
            Self::C => &[
                ("adapter/main.c", include_str!("../../templates/c/main.c")),
                (
                    "adapter/wireproof.h",
                    include_str!("../../templates/c/wireproof.h"),
                ),
            ],
            Self::Go => &[
                (
                    "adapter/main.go",
                    include_str!("../../templates/go/main.go"),
                ),
                ("adapter/go.mod", include_str!("../../templates/go/go.mod")),
                (
                    "adapter/replies/replies.go",
                    include_str!("../../templates/go/replies/replies.go"),
                ),
            ],
        }
    }

    /// For a format with published schemas: the folder that they go into, the text that goes before
    /// the marked place, and any other file of the dispatch over them.
    fn dispatch(self) -> Option<(&'static str, &'static str, Templates)> {
        match self {
            Self::Node => Some((
                "published",
                include_str!("../../templates/published.txt"),
                &[],
            )),
            Self::Rust => Some((
                "adapter/published",
                include_str!("../../templates/rust/published.txt"),
                &[(
                    "adapter/build.rs",
                    include_str!("../../templates/rust/build.rs"),
                )],
            )),
            Self::Python | Self::C | Self::Go => None,
        }
    }

    /// The commands that lead to a verdict.
    fn commands(self, dir: &Path, run: &str) -> String {
        let path = |name: &str| {
            wireproof_core::shell::quote(dir.join(name).as_os_str().as_encoded_bytes())
        };
        match self {
            Self::Python => format!("wireproof run {run} -- python3 {}", path("adapter.py")),
            Self::Node => format!("wireproof run {run} -- node {}", path("adapter.mjs")),
            Self::Rust => format!(
                "cargo build --release --manifest-path {}\n  wireproof run {run} -- {}",
                path("adapter/Cargo.toml"),
                path("adapter/target/release/adapter")
            ),
            Self::C => format!(
                "cc -O2 -o {0} {1}\n  wireproof run {run} -- {0}",
                path("adapter/adapter"),
                path("adapter/main.c")
            ),
            Self::Go => format!(
                "go build -C {}\n  wireproof run {run} -- {}",
                path("adapter"),
                path("adapter/adapter")
            ),
        }
    }
}

pub fn run(args: &Args) -> Result<Exit> {
    let dir = args.dir.clone().unwrap_or_default();
    let files = files(args.lang, args.format);
    let paths: Vec<PathBuf> = files.iter().map(|(name, _)| dir.join(name)).collect();
    if let Some(path) = paths.iter().find(|path| path.symlink_metadata().is_ok()) {
        return Err(usage(format!(
            "{} exists already; move it or name another folder",
            path.display()
        )));
    }
    for (path, (_, text)) in paths.iter().zip(&files) {
        wireproof_runner::files::write_new(path, text)
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    output::print(&visible::text(&format!(
        "Wrote {}. Call your library under YOUR CODE BEGINS, then:\n\n  {}\n",
        paths[0].display(),
        args.lang.commands(&dir, &run_words(args.format))
    )))?;
    Ok(Exit::Success)
}

/// Each file's name and text. The first holds the marked place.
fn files(language: Language, format: Format) -> Vec<(String, String)> {
    const PLACE: &str = "// ==== YOUR CODE BEGINS";
    let starter = suites::of(format).starter();
    let filled = |&(name, template): &(&str, &str)| {
        (name.to_owned(), fill(template, language, format, &starter))
    };
    let mut files = Vec::from_iter(language.files().iter().map(filled));
    let dispatch = language
        .dispatch()
        .filter(|_| !starter.published.is_empty());
    if let Some((folder, before_the_place, others)) = dispatch {
        files[0].1 = files[0]
            .1
            .replace(PLACE, &[before_the_place, PLACE].concat());
        files.extend(others.iter().map(filled));
        let published = starter.published.iter();
        files.extend(published.map(|(name, text)| (format!("{folder}/{name}"), text.clone())));
    }
    files
}

fn run_words(format: Format) -> String {
    match suites::of(format).reference_tool(None) {
        Some(_) => format!("{format} --adapter"),
        None => format.to_string(),
    }
}

fn fill(template: &str, language: Language, format: Format, starter: &Starter) -> String {
    let ops = &starter.ops;
    let input = match (starter.reads_path, language) {
        (true, Language::Python) => r#"request["path"]"#,
        (true, Language::Node) => "request.path",
        (true, Language::Rust) => r#"request["path"].as_str().unwrap()"#,
        (true, Language::C) => r#"wp_get(request->json, "path")->text"#,
        (true, Language::Go) => r#"request["path"].(string)"#,
        (_, Language::C) => "request->data, request->size",
        _ => "data",
    };
    let ops = match language {
        Language::Python => ops.replace('\n', "\n# "),
        // gofmt would rewrite indented lines.
        Language::Go => ops.replace("\n  ", "\n").replace('\n', "\n// "),
        _ => ops.replace('\n', "\n// "),
    };
    template
        .replace("@FORMAT@", format.name())
        .replace("@RUN@", &run_words(format))
        .replace("@OPS@", &ops)
        .replace("@OP@", starter.first_op)
        .replace("@INPUT@", input)
}
