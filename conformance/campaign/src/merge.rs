//! Making one report and one corpus of those of several shards.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use wireproof_report::FORMAT_VERSION;
use wireproof_report::campaign::CampaignReport;

use crate::{Mistake, Settings, files, project};

/// Each of `parts` is a JSON report, or a folder of corpora whose inputs join those of `settings`.
pub fn merge(parts: &[PathBuf], settings: &Settings) -> Result<CampaignReport> {
    let (folders, files): (Vec<_>, Vec<_>) = parts.iter().partition(|part| part.is_dir());
    let reports = files
        .iter()
        .map(|path| read(path))
        .collect::<Result<Vec<_>>>()?;
    ensure_no_shard_is_missing(&reports)?;
    let Some(mut report) = reports.into_iter().reduce(CampaignReport::merge) else {
        bail!(Mistake(
            "--merge needs the JSON report of each shard, beside any folders".to_owned()
        ));
    };
    if folders.is_empty() {
        return Ok(report);
    }

    let kept = match &settings.corpus {
        Some(corpus) => corpus.clone(),
        None => project::folder(&settings.dir)?.join("corpus"),
    };
    for folder in folders {
        let mut has_target = false;
        for target in &report.targets {
            let name = &target.name;
            ensure!(
                files::name(name.as_ref()) == *name,
                "`{name}` cannot be the name of a target"
            );
            has_target |= folder.join(&target.name).is_dir();
            for input in files::list(&folder.join(&target.name))? {
                files::add(
                    &kept.join(&target.name),
                    &files::name(&input),
                    &files::read(&input)?,
                )?;
            }
        }
        ensure!(
            has_target,
            "{} holds the corpus of none of these targets",
            folder.display()
        );
    }
    for target in &mut report.targets {
        target.corpus = files::list(&kept.join(&target.name))?.len();
    }
    Ok(report)
}

fn read(path: &Path) -> Result<CampaignReport> {
    let json = files::read(path)?;
    let report: CampaignReport =
        serde_json::from_slice(json.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&json))
            .with_context(|| format!("{} is not the JSON report of a campaign", path.display()))?;
    let version = report.format_version;
    ensure!(
        version <= FORMAT_VERSION,
        "{} has format {version}, which this release cannot read",
        path.display()
    );
    Ok(report)
}

/// A shard whose job was lost must not pass for one that found nothing.
fn ensure_no_shard_is_missing(reports: &[CampaignReport]) -> Result<()> {
    let present = BTreeSet::from_iter(reports.iter().filter_map(|report| report.shard.clone()));
    for count in present
        .iter()
        .filter_map(|shard| shard.split_once('/')?.1.parse::<usize>().ok())
    {
        let mut all = (1..=count).map(|index| format!("{index}/{count}"));
        if let Some(missing) = all.find(|shard| !present.contains(shard)) {
            bail!("the report of shard {missing} is missing");
        }
    }
    Ok(())
}
