//! `wireproof --version`

use anyhow::Result;
use wireproof_vectors::{CORPUS_VERSION, Catalogue, Format, builtin_cases};

use crate::exit::Exit;
use crate::output;

pub fn print() -> Result<Exit> {
    let mut text = format!(
        "wireproof {}\ncorpus {CORPUS_VERSION}\n",
        env!("CARGO_PKG_VERSION")
    );
    for &format in Format::ALL {
        let Catalogue {
            title,
            version,
            rules,
            ..
        } = Catalogue::builtin(format);
        text += &format!(
            "  {title} {version}: {} rules, {} cases\n",
            rules.len(),
            builtin_cases(format)?.len()
        );
    }
    output::print(&text)?;
    Ok(Exit::Success)
}
