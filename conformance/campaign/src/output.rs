//! Files and progress.

use std::path::Path;

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressStyle};

/// Writes a file, and the folders above it.
pub fn write(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    let folders = path.parent().map_or(Ok(()), std::fs::create_dir_all);
    folders
        .and_then(|()| std::fs::write(path, content))
        .with_context(|| format!("cannot write {}", path.display()))
}

/// A bar that shows only where standard error is a terminal, and goes when it is dropped.
pub fn progress_bar(prefix: impl ToString, length: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{prefix} [{bar:30}] {pos}/{len} {wide_msg}")
        .expect("the template is valid");
    ProgressBar::new(length)
        .with_style(style.progress_chars("=> "))
        .with_prefix(prefix.to_string())
}

/// Like [`progress_bar`], for work of unknown length: one line that shows its latest message.
pub fn spinner() -> ProgressBar {
    let style =
        ProgressStyle::with_template("{elapsed:>4} {wide_msg}").expect("the template is valid");
    ProgressBar::no_length().with_style(style)
}
