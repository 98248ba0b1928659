//! The files that a trial starts from, and reading a folder with the model.

use wireproof_core::{Settings, Stop, Unusable};
use wireproof_runner::watch::Files;
use wireproof_vectors::Draft;

use crate::judge::disk::compress::decompress;
use crate::judge::disk::{Folder, file_name, part_order, stored};
use crate::model::Model;
use crate::record::Dialect;
use crate::scenario::{Codec, Feature, File, Layout, Trial};

/// One layout of a trial's store.
pub(super) struct Form {
    /// How it differs from the case as written.
    pub label: Option<String>,
    pub store: String,
    pub files: Vec<(String, File)>,
}

impl Form {
    pub fn all(trial: &Trial, exhaustive: bool) -> Vec<Self> {
        let named = |store: &str, label| {
            let log = trial.log.iter().map(|log| (store.to_owned(), log.clone()));
            let others = trial
                .files
                .iter()
                .map(|(name, file)| (file_name(name, store), file.clone()));
            Self {
                label,
                store: store.into(),
                files: log.chain(others).collect(),
            }
        };
        let store = trial.store();
        let mut forms = vec![named(store, None)];
        if trial.also.contains(&Layout::Compressed) {
            for (suffix, codec) in &Codec::MAIN[..if exhaustive { 4 } else { 1 }] {
                forms.push(named(
                    &format!("{store}.{suffix}"),
                    Some(codec.feature().name().into()),
                ));
            }
        }
        if let (true, Some(File::Bytes(log))) = (trial.also.contains(&Layout::Parts), &trial.log) {
            let log = log.to_vec();
            let lines = Vec::from_iter(log.split_inclusive(|&byte| byte == b'\n'));
            let part = |(index, suffix): (usize, &str)| {
                let text = lines[index * lines.len() / 3..(index + 1) * lines.len() / 3].concat();
                (format!("{store}{suffix}"), text[..].into())
            };
            forms.push(Self {
                files: ["", ".10", ".20"]
                    .into_iter()
                    .enumerate()
                    .map(part)
                    .collect(),
                ..named(store, Some("in three parts".into()))
            });
        }
        forms
    }

    /// The codec that it needs.
    pub fn feature(&self) -> Option<Feature> {
        let names = self.files.iter().map(|(name, _)| name).chain([&self.store]);
        names
            .filter_map(|name| Codec::of(name))
            .map(Codec::feature)
            .next()
    }

    /// Its files as they are on disk.
    pub fn stored(&self) -> Files {
        let files = self.files.iter();
        files
            .map(|(name, file)| (name.clone(), stored(name, file).into()))
            .collect()
    }

    pub fn is_part(&self, name: &str) -> bool {
        part_order(&self.store, name).is_some()
    }

    /// The store in these files. Unless a draft is pinned, zeros are read as the revised one reads them.
    pub fn model(&self, files: &Files, settings: &Settings) -> Model {
        let mut parts = Vec::from_iter(files.iter().filter(|(name, _)| self.is_part(name)));
        parts.sort_by_key(|(name, _)| part_order(&self.store, name));
        let texts: Vec<_> = parts
            .into_iter()
            .map(|(name, bytes)| text(name, bytes).0)
            .collect();
        let delimiter = Dialect::of(&self.store, None).delimiter;
        Model::replay(&texts, delimiter, settings.draft.unwrap_or(Draft::Revised))
    }
}

/// A file's text, and whether all of it could be decoded.
pub(super) fn text(name: &str, bytes: &[u8]) -> (Vec<u8>, bool) {
    let Some(codec) = Codec::of(name) else {
        return (bytes.to_vec(), true);
    };
    match decompress(codec, bytes) {
        // No whole member ends in so many zeros, and only gzip takes them for padding.
        (text, true) if !bytes.ends_with(&[0; 10]) => (text, true),
        // Zeros in place of a member's end would decode to text that no writer could prevent.
        _ => {
            let end = bytes
                .iter()
                .rposition(|&byte| byte != 0)
                .map_or(0, |last| last + 1);
            (decompress(codec, &bytes[..end]).0, false)
        }
    }
}

/// A fresh folder with these files.
pub(super) fn folder_of(files: &Files) -> Result<Folder, Stop> {
    let folder = Folder::new()?;
    for (name, bytes) in files {
        std::fs::write(folder.path().join(name), bytes)
            .map_err(|error| Unusable(format!("cannot set up the files of a case: {error}")))?;
    }
    Ok(folder)
}
