//! Making one report and one corpus of those of several shards.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use wireproof_report::campaign::CampaignReport;

use crate::{Mistake, Settings, files, project};

/// The inputs in each folder of corpora join those of `settings`.
pub fn merge(
    reports: Vec<CampaignReport>,
    folders: &[&PathBuf],
    settings: &Settings,
) -> Result<CampaignReport> {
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
