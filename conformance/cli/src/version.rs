//! `wireproof --version`

use anyhow::Result;
use wireproof_vectors::{CORPUS_VERSION, CaseFile, Catalogue};

use crate::exit::Exit;
use crate::{output, suites};

pub fn print() -> Result<Exit> {
    let mut text = format!(
        "wireproof {}\ncorpus {CORPUS_VERSION}\n",
        env!("CARGO_PKG_VERSION")
    );
    for suite in suites::all() {
        let Catalogue {
            title,
            version,
            rules,
            ..
        } = Catalogue::builtin(suite.format());
        text += &format!(
            "  {title} {version}: {} rules, {} cases\n",
            rules.len(),
            suite
                .case_files()
                .iter()
                .map(CaseFile::count)
                .sum::<usize>()
        );
    }
    output::print(&text)?;
    Ok(Exit::Success)
}
