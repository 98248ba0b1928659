//! The folders in which searches keep what they have learnt and found.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io;
use std::path::Path;

use wireproof_runner::files;
use wireproof_vectors::Case;

use crate::guide::Entry;
use crate::inputs::{Input, LONGEST, Maker, Source};

const ENTROPY: &str = "entropy";
const CASE: &str = "toml";

/// The cases in the folder, and its entropy. A file that is neither is passed over, like a missing folder.
pub(crate) fn load(folder: &Path, maker: &Maker<'_>) -> (Vec<Case>, Vec<Input>) {
    let files = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let mut paths = Vec::from_iter(files.map(|file| file.path()));
    paths.sort();
    let (mut cases, mut entropy) = (Vec::new(), Vec::new());
    for path in paths {
        let is_small = path
            .metadata()
            .is_ok_and(|it| it.is_file() && it.len() < 1 << 20);
        match path
            .extension()
            .filter(|_| is_small)
            .and_then(|it| it.to_str())
        {
            Some(ENTROPY) => entropy.extend(std::fs::read(&path).ok()),
            Some(CASE) => {
                let text = std::fs::read_to_string(&path).unwrap_or_default();
                cases.extend(maker.suite.parse_cases("", &text).unwrap_or_default());
            }
            _ => {}
        }
    }
    cases.retain(|case| case.format == maker.suite.format());
    entropy.retain(|bytes| bytes.len() <= LONGEST);
    let entropy = entropy.into_iter().map(|it| Source::Entropy(it).into());
    (cases, entropy.collect())
}

/// Adds the entries that are new, each named after its content. Nothing is ever removed.
pub(crate) fn save(folder: &Path, entries: &mut [Entry]) -> io::Result<()> {
    for entry in entries.iter_mut().filter(|entry| !entry.is_saved) {
        let (content, extension) = match &entry.entropy {
            Some(entropy) => (entropy.clone(), ENTROPY),
            None => (entry.case.to_toml().into_bytes(), CASE),
        };
        let hash = BuildHasherDefault::<DefaultHasher>::default().hash_one(&content);
        let path = folder.join(format!("{hash:016x}.{extension}"));
        if !path.exists() {
            files::write(&path, content)?;
        }
        entry.is_saved = true;
    }
    Ok(())
}
