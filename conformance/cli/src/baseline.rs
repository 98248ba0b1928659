//! The options for known failures.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use wireproof_report::baseline::Baseline;
use wireproof_report::visible;

use crate::output;

#[derive(clap::Args)]
pub struct BaselineArgs {
    /// A file of known failures, one ID or glob on each line
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Write what fails now to the baseline file
    #[arg(long, requires = "baseline")]
    pub update_baseline: bool,
}

impl BaselineArgs {
    /// The baseline, if one is named. A missing file is empty only when it is about to be written.
    pub fn load(&self) -> Result<Option<Baseline>> {
        let Some(path) = &self.baseline else {
            return Ok(None);
        };
        if !path.exists() {
            ensure!(
                self.update_baseline,
                "cannot read the baseline {}: there is no such file; --update-baseline writes one",
                path.display()
            );
            return Ok(Some(Baseline::default()));
        }
        let read = || Ok::<_, anyhow::Error>(Baseline::parse(&std::fs::read_to_string(path)?)?);
        read()
            .map(Some)
            .with_context(|| format!("cannot read the baseline {}", path.display()))
    }

    /// Changes the baseline as it is now, since another shard may have written it meanwhile.
    pub fn update(&self, change: impl FnOnce(&mut Baseline)) -> Result<Baseline> {
        let Some(path) = &self.baseline else {
            return Ok(Baseline::default());
        };
        let _turn = wireproof_runner::files::lock(path)
            .with_context(|| format!("cannot write {}", path.display()))?;
        let mut baseline = self.load()?.unwrap_or_default();
        change(&mut baseline);
        output::write(path, baseline.to_text())?;
        output::print(&visible::text(&format!("Wrote {}\n", path.display())))?;
        Ok(baseline)
    }
}
